/* Questions and answers about addresses, as archives. */
#include "tool/report/symbols/table.h"

#include "tool/report/base/heap.h"
#include "tool/report/symbols/source.h"

#include <stdlib.h>

typedef struct binaries {
    known_binary_t **items;
    size_t count;
} binaries_t;

void symbols_set_relay(symbols_t *symbols, symbols_relay_t relay)
{
    symbols->relay = relay;
}

static void archive_binary(archive_t *archive, void *item, void *context)
{
    known_binary_t **known = item;
    object_t object = *known != NULL ? (*known)->object : (object_t){0};
    (void)context;
    archive_object(archive, &object);
    *known = archive_failed(archive) ? NULL : symbols_know(archive->symbols, &object);
}

static void archive_address(archive_t *archive, question_t *question)
{
    ARCHIVE_BELOW(archive, question->wanted, WANTED_KINDS);
    ARCHIVE_NUMBER(archive, question->offset);
    archive_text(archive, &question->call);
}

const answer_t *symbols_ask(symbols_t *symbols, question_t question)
{
    if (symbols->relay.ask == NULL || question.known->is_local)
        return NULL;
    archive_t archive = archive_to_write(symbols);
    archive_binary(&archive, &question.known, NULL);
    archive_address(&archive, &question);
    symbols->relay.ask(symbols->relay.context, archive.bytes, archive.size);
    archive_free(&archive);
    const answer_t *answer = map_find(&symbols->answers, &question, sizeof(question));
    question.known->is_local = answer == NULL;
    return answer;
}

void symbols_consider(symbols_t *symbols, const void *bytes, size_t size)
{
    question_t question = {0};
    archive_t archive = archive_to_read(symbols, bytes, size);
    archive_binary(&archive, &question.known, NULL);
    archive_address(&archive, &question);
    if (!archive_failed(&archive) && !map_find(&symbols->answers, &question, sizeof(question)) &&
        symbols_ask(symbols, question) == NULL && symbols_open(symbols, question.known))
        symbols_keep(symbols, symbols_look_up(symbols, question));
    archive_free(&archive);
}

static void archive_frame(archive_t *archive, void *item, void *context)
{
    inlined_t *frame = item;
    (void)context;
    archive_place(archive, &frame->place);
    ARCHIVE_NUMBER(archive, frame->is_region);
    archive_require(archive, frame->place != NULL);
}

static void archive_frames(archive_t *archive, answer_t *answer)
{
    size_t count = 0;
    while (!archive->reading && answer->frames[count].place != NULL)
        count++;
    ARCHIVE_ARRAY(archive, answer->frames, count, archive_frame, NULL);
    archive_require(archive, count > 0);
    if (archive->reading)
        HEAP_PUSH(answer->frames, count) = (inlined_t){0};
}

static void archive_answer(archive_t *archive, answer_t *answer, const binaries_t *binaries)
{
    question_t *question = &answer->question;
    size_t number = archive->reading ? 0 : question->known->number;
    ARCHIVE_BELOW(archive, number, binaries->count);
    if (archive_failed(archive))
        return;
    question->known = binaries->items[number];
    archive_address(archive, question);
    if (question->wanted == WANTED_SYMBOL)
        archive_text(archive, &answer->symbol);
    else
        archive_frames(archive, answer);
    ARCHIVE_BELOW(archive, answer->lack, LACK_KINDS);
    archive_text(archive, &answer->note);
}

typedef bool worth_t(symbols_t *symbols, const answer_t *answer);

static bool is_lost(symbols_t *symbols, const answer_t *answer)
{
    known_binary_t *known = answer->question.known;
    return !symbols_open(symbols, known) ||
           (known->object.application && known->binary.dwarf == NULL);
}

static bool is_no_worse(symbols_t *symbols, const answer_t *answer)
{
    known_binary_t *known = answer->question.known;
    return answer->lack != LACK_UNIT || !symbols_open(symbols, known) ||
           !source_covers(&known->binary, answer->question.offset);
}

static void archive_answers(archive_t *archive, size_t *sent, worth_t *is_worth_keeping)
{
    symbols_t *symbols = archive->symbols;
    binaries_t binaries = {0};
    for (size_t i = 0; !archive->reading && i < symbols->binaries.count; i++)
        HEAP_PUSH(binaries.items, binaries.count) = map_at(&symbols->binaries, i);
    ARCHIVE_ARRAY(archive, binaries.items, binaries.count, archive_binary, NULL);

    size_t count = archive_count(archive, symbols->answers.count - *sent);
    for (size_t i = 0; i < count && !archive_failed(archive); i++) {
        answer_t answer = {0};
        archive_answer(archive, archive->reading ? &answer : map_at(&symbols->answers, (*sent)++),
                       &binaries);
        if (answer.question.known != NULL && !archive_failed(archive) &&
            (is_worth_keeping == NULL || is_worth_keeping(symbols, &answer)))
            symbols_keep(symbols, answer);
        else
            free(answer.frames);
    }
    free((void *)binaries.items);
}

void symbols_archive(archive_t *archive, size_t *sent)
{
    archive_answers(archive, sent, NULL);
}

void symbols_recall(archive_t *archive)
{
    archive_answers(archive, &(size_t){0}, is_lost);
}

void symbols_supplement(archive_t *archive)
{
    archive_answers(archive, &(size_t){0}, is_no_worse);
}
