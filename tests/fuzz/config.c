/* Fuzzes the configuration parser. An input is a file, or after a first `@` a `--with` list; then,
 * after a NUL, a `--set` list. */
#include "target.h"

#include "config/plan.h"

#include <stdlib.h>
#include <string.h>

static void check_message(const config_error_t *error)
{
    REQUIRE(error->text[0] != '\0' && strchr(error->text, '\n') == NULL);
    REQUIRE(strlen(error->hint) < sizeof(error->hint));
}

static bool builds(const config_request_t *request)
{
    config_plan_t plan;
    config_error_t error;
    if (!config_plan_build(request, &plan, &error)) {
        check_message(&error);
        return false;
    }
    size_t next = 0;
    for (size_t i = 0; i < plan.stack_count; i++) {
        REQUIRE(plan.stacks[i].first == next);
        next += plan.stacks[i].count;
    }
    REQUIRE(plan.stack_count > 0 && next == plan.layer_count);
    for (size_t i = 0; i < plan.layer_count; i++)
        REQUIRE(plan.layers[i].path[0] == '/' && plan.layers[i].stack < plan.stack_count);
    config_plan_free(&plan);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_enter_scratch();
    config_request_t request = {.prefix = getenv("STRATA_TEST_BUILD"), .file = "strata.conf"};
    char *text = calloc(size + 2, 1);
    REQUIRE(request.prefix != NULL && text != NULL);
    memcpy(text, data, size);

    /* Without settings the file keeps its NULs, as one in UTF-16 has them. */
    const char *set = text + strlen(text) + 1;
    request.set = strchr(set, '=') != NULL ? set : NULL;
    if (text[0] == '@')
        request.with = text + 1;
    else
        target_write(request.file, data, request.set != NULL ? strlen(text) : size);
    if (!builds(&request) && request.with == NULL) {
        request.forgive = check_message;
        builds(&request);
    }
    free(text);
    return 0;
}
