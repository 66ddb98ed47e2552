/* The table in which `strata cc` gives allocation sites their types, for the module `types`.
 *
 * It is text in ELF sections that are not loaded, and that the linker joins. A line is a letter,
 * decimal numbers and a name, with one blank between them. Types are numbered from 1 in each unit,
 * and come before their uses. Files go by the last part of their paths.
 *
 *     U VERSION SOURCE          a unit begins
 *     N FORM SIZE NAME          a type: a number, a pointer or storage, by its strata_form_t
 *     C SIZE NAME               a type: a complex number
 *     A ELEMENT COUNT           a type: an array, flexible if the count is 0
 *     M OFFSET TYPE NAME        a member of the next record; type 0 makes that `incomplete`
 *     R SIZE NAME               a type: a record
 *     W SYMBOL                  a function whose allocations all have STRATA_SITE_FORWARDS
 *     S FLAGS TYPE FIRST LAST FUNCTION-FIRST FUNCTION-LAST FILE
 *                               a call on these lines, in a function on those; its type may be 0 */
#ifndef STRATA_SITE_TABLE_H
#define STRATA_SITE_TABLE_H

/* By its name it is stripped, compressed and set aside with the debug information. */
#define STRATA_SITE_SECTION ".debug_strata_sites"

enum {
    STRATA_SITE_VERSION = 1,

    STRATA_SITE_EXACT = 1,     /* the source converts the result to this type */
    STRATA_SITE_REPEATS = 2,   /* and asks for a multiple of its size */
    STRATA_SITE_NEW = 4,       /* the block may begin with the length of an array */
    STRATA_SITE_FORWARDS = 8,  /* a wrapper's, whose own caller knows the type */
    STRATA_SITE_BYSTANDER = 16 /* no allocation, unless the callee ends in a jump to one */
};

#endif
