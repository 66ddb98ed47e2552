/* Definitions that all of Strata's public headers share. */
#ifndef STRATA_BASE_H
#define STRATA_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STRATA_VERSION "0.1.0"

/* Raised only if a module built against older headers can no longer be loaded. */
#define STRATA_ABI 1

#ifdef __cplusplus
#define STRATA_BEGIN_DECLS extern "C" {
#define STRATA_END_DECLS }
#else
#define STRATA_BEGIN_DECLS
#define STRATA_END_DECLS
#endif

#define STRATA_API __attribute__((visibility("default")))
#define STRATA_COLD __attribute__((cold, noinline))
#define STRATA_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Thread-local storage that costs one load. The loader's reserve for it is small and shared by all
 * instances: keep a pointer here, and the data elsewhere. */
#define STRATA_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define strata_likely(condition) __builtin_expect(!!(condition), 1)
#define strata_unlikely(condition) __builtin_expect(!!(condition), 0)

typedef enum strata_status {
    STRATA_OK = 0,
    STRATA_ERR_FAILED,
    STRATA_ERR_NO_MEMORY,
    STRATA_ERR_NOT_FOUND,
    STRATA_ERR_SIGNATURE,
} strata_status_t;

/* One layer of the chain: one `module` line, or a provider that was added for it. */
typedef struct strata_instance strata_instance_t;

/* Any function. Cast it to its real type before the call. */
typedef void (*strata_function_t)(void);

#endif
