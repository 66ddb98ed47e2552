/* What cases.c and meddler.c agree on. */
#ifndef TESTS_FLOW_PROGRAMS_TAGS_H
#define TESTS_FLOW_PROGRAMS_TAGS_H

#define BYTES 1048576L
#define FROM_END 10000
#define BLOCK 4096 /* of the strided type, whose gaps are as large */

enum {
    TAG_ALTERED = 1,
    TAG_TINY,
    TAG_SHORTENED,
    TAG_SHIFTED,
    TAG_ALL_SHIFTED,
    TAG_STRAY,
    TAG_OWN,
};

#endif
