/* The method `progress`. */
#include "tool/report/methods/progress/progress.h"

ranks_t progress_least(const summary_t *summary, const ranks_t *among, const char **reason,
                       pool_t *pool)
{
    (void)summary;
    (void)pool;
    ranks_t least = {0};
    ranks_merge(&least, among);
    *reason = NULL;
    return least;
}
