/* Lists the methods, and keeps their states in a summary. */
#include "tool/report/methods/method.h"

#include "tool/report/base/heap.h"

#include <string.h>

#define METHOD(name) extern const method_t method_##name;
#include "methods.inc"
#undef METHOD

#define METHOD(name) &method_##name,
static const method_t *methods[] = {
#include "methods.inc"
    NULL};
#undef METHOD

static int by_order(const void *a, const void *b)
{
    const method_t *first = *(const method_t *const *)a, *second = *(const method_t *const *)b;
    return first->order != second->order ? ORDER(first->order, second->order)
                                         : strcmp(first->name, second->name);
}

const method_t *const *methods_all(void)
{
    static bool sorted;
    size_t count = 0;
    while (!sorted && methods[count] != NULL)
        count++;
    heap_sort(methods, count, sizeof(const method_t *), by_order);
    sorted = true;
    return methods;
}

void *summary_state(summary_t *summary, const method_t *method)
{
    return map_get(&summary->states, method->name, strlen(method->name), method->size, NULL);
}

const void *summary_peek(const summary_t *summary, const method_t *method)
{
    return map_find(&summary->states, method->name, strlen(method->name));
}

const char *study_setting(const study_t *study, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = study->setting_count; i-- > 0;)
        if (strncmp(study->settings[i], name, length) == 0 && study->settings[i][length] == '=')
            return study->settings[i] + length + 1;
    return NULL;
}

json_t *method_json_array(json_t *document, const char *key)
{
    if (json_object_get(document, key) == NULL)
        json_object_set_new(document, key, json_array());
    return json_object_get(document, key);
}
