/* Remembers binaries and addresses, so that each is looked up once however many ranks name it. */
#include "tool/report/symbols/table.h"

#include "tool/report/base/heap.h"

#include <stdlib.h>
#include <string.h>

symbols_t *symbols_create(pool_t *pool, const char *const *folders, size_t folder_count)
{
    symbols_t *symbols = heap_zeroed(sizeof(*symbols));
    symbols->pool = pool;
    symbols->search = (search_path_t){folders, folder_count};
    return symbols;
}

void symbols_free(symbols_t *symbols)
{
    for (size_t i = 0; i < symbols->binaries.count; i++) {
        known_binary_t *known = map_at(&symbols->binaries, i);
        if (known->is_open)
            binary_close(&known->binary);
        free((void *)known->object.path);
        free((void *)known->object.build_id);
    }
    for (size_t i = 0; i < symbols->answers.count; i++)
        free(((answer_t *)map_at(&symbols->answers, i))->frames);
    map_free(&symbols->binaries);
    map_free(&symbols->answers);
    map_free(&symbols->places);
    free(symbols);
}

/* Copies of one build, such as those on the disks of many nodes, are one binary. */
known_binary_t *symbols_know(symbols_t *symbols, const object_t *object)
{
    bool by_id = object->build_id_size > 0, added;
    const char *path = by_id ? NULL : pool_bytes(symbols->pool, object->path, object->path_size);
    const uint64_t stamp[] = {(uintptr_t)path, object->size, object->modified};
    known_binary_t *known =
        map_get(&symbols->binaries, by_id ? (const void *)object->build_id : stamp,
                by_id ? object->build_id_size : sizeof(stamp), sizeof(*known), &added);
    if (added) {
        known->object = *object;
        known->object.path = heap_copy(object->path, object->path_size);
        known->object.build_id = heap_copy(object->build_id, object->build_id_size);
        known->path = pool_bytes(symbols->pool, object->path, object->path_size);
        known->number = symbols->binaries.count - 1;
    }
    return known;
}

const answer_t *symbols_keep(symbols_t *symbols, answer_t answer)
{
    bool added;
    answer_t *kept =
        map_get(&symbols->answers, &answer.question, sizeof(question_t), sizeof(*kept), &added);
    if (added)
        *kept = answer;
    else
        free(answer.frames);
    return kept;
}

static const answer_t *answer_to(symbols_t *symbols, wanted_t wanted, object_t *object,
                                 uint64_t offset, const char *call)
{
    if (object->known == NULL)
        object->known = symbols_know(symbols, object);
    question_t question = {object->known, wanted, offset,
                           call != NULL && call[0] != '\0' ? call : NULL};
    const answer_t *answer = map_find(&symbols->answers, &question, sizeof(question));
    answer = answer != NULL ? answer : symbols_ask(symbols, question);
    return answer != NULL ? answer : symbols_keep(symbols, symbols_look_up(symbols, question));
}

const place_t *symbols_place(symbols_t *symbols, object_t *object, uint64_t offset,
                             const char *call)
{
    return answer_to(symbols, WANTED_PLACE, object, offset, call)->frames[0].place;
}

const inlined_t *symbols_frames(symbols_t *symbols, object_t *object, uint64_t offset,
                                const char *call)
{
    return answer_to(symbols, WANTED_FRAMES, object, offset, call)->frames;
}

const char *symbols_symbol(symbols_t *symbols, object_t *object, uint64_t offset)
{
    return answer_to(symbols, WANTED_SYMBOL, object, offset, NULL)->symbol;
}

static int compare_text(const char *a, const char *b)
{
    return strcmp(a != NULL ? a : "", b != NULL ? b : "");
}

const place_t *symbols_intern(symbols_t *symbols, place_t place)
{
    bool added;
    place_t *unique =
        map_get(&symbols->places, &place, offsetof(place_t, source), sizeof(place), &added);
    int order = ORDER(place.built, unique->built);
    order = order != 0 ? order : ORDER(place.build, unique->build);
    if (added || (order != 0 ? order : compare_text(place.source, unique->source)) > 0)
        *unique = place;
    return unique;
}

pool_t *symbols_pool(const symbols_t *symbols)
{
    return symbols->pool;
}

static int compare_notes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_among(const answer_t *answer, const map_t *places)
{
    for (const inlined_t *frame = answer->frames; frame != NULL && frame->place != NULL; frame++)
        if (map_find(places, (const void *)&frame->place, sizeof(place_t *)) != NULL)
            return true;
    return false;
}

static const char **doubts_on(const symbols_t *symbols, const place_t *const *places,
                              size_t place_count, size_t *count)
{
    map_t wanted = {0}, told = {0};
    const char **notes = NULL;
    for (size_t i = 0; i < place_count; i++)
        map_get(&wanted, (const void *)&places[i], sizeof(place_t *), 1, NULL);
    for (size_t i = 0; i < symbols->answers.count; i++) {
        const answer_t *answer = map_at(&symbols->answers, i);
        bool added = false;
        if (answer->lack == LACK_CERTAINTY && answer->note != NULL && is_among(answer, &wanted))
            map_get(&told, answer->note, strlen(answer->note), 1, &added);
        if (added)
            HEAP_PUSH(notes, *count) = answer->note;
    }
    map_free(&wanted);
    map_free(&told);
    heap_sort((void *)notes, *count, sizeof(*notes), compare_notes);
    return notes;
}

const char **symbols_notes(const symbols_t *symbols, const place_t *const *places,
                           size_t place_count, size_t *count)
{
    const answer_t **gravest = heap_zeroed(symbols->binaries.count * sizeof(answer_t *));
    for (size_t i = 0; i < symbols->answers.count; i++) {
        const answer_t *answer = map_at(&symbols->answers, i);
        const answer_t **kept = &gravest[answer->question.known->number];
        if (answer->note != NULL && answer->lack != LACK_CERTAINTY &&
            (*kept == NULL || answer->lack > (*kept)->lack))
            *kept = answer;
    }
    *count = 0;
    const char **notes = doubts_on(symbols, places, place_count, count);
    size_t doubts = *count;
    for (size_t i = 0; i < symbols->binaries.count; i++)
        if (gravest[i] != NULL)
            HEAP_PUSH(notes, *count) = gravest[i]->note;
    free((void *)gravest);
    if (*count > doubts)
        heap_sort((void *)(notes + doubts), *count - doubts, sizeof(*notes), compare_notes);
    return notes;
}

int place_compare(const place_t *a, const place_t *b)
{
    if (a == NULL || b == NULL)
        return ORDER(a == NULL, b == NULL);
    int order = compare_text(a->file, b->file);
    order = order != 0 ? order : ORDER(a->line, b->line);
    order = order != 0 ? order : compare_text(a->function, b->function);
    order = order != 0 ? order : compare_text(a->object, b->object);
    return order != 0 ? order : ORDER(a->offset, b->offset);
}
