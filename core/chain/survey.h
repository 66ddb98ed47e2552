/* Takes note of binaries as the process loads them. */
#ifndef CORE_SURVEY_H
#define CORE_SURVEY_H

/* Deals with each binary that has come since the last time. Cheap if there is none. */
void survey_new_images(void);

/* Reports the functions that the program calls and that Strata has no entry point for. */
void survey_report_unseen(void);

#endif
