/* Answers a question about an address from the binary itself. */
#include "tool/report/symbols/table.h"

#include "tool/report/base/heap.h"
#include "tool/report/symbols/merged_call.h"
#include "tool/report/symbols/source.h"
#include "tool/report/symbols/tail_call.h"

#include <string.h>
#include <zlib.h>

bool symbols_open(symbols_t *symbols, known_binary_t *known)
{
    if (!known->is_open)
        binary_open(&known->binary, &known->object, &symbols->search);
    known->is_open = true;
    return known->binary.code.elf != NULL || known->binary.debug.elf != NULL;
}

static const char *note_on(const known_binary_t *known, lack_t lack, pool_t *pool)
{
    const binary_t *binary = &known->binary;
    if (lack == LACK_LINE)
        return pool_format(pool,
                           "some calls in %s have no sure line, as the compiler merged code or the "
                           "linker discarded some",
                           known->path);
    if (binary->dwarf != NULL)
        return pool_format(pool, "parts of %s have no debug information: compile them with -g",
                           known->path);
    if (binary->stale_debug_file != NULL)
        return pool_format(pool, "no lines for %s: its debug file %s is of another build",
                           known->path, binary->stale_debug_file);
    if (binary->code.elf != NULL)
        return pool_format(pool, "%s has no debug information: build it with -g to see lines",
                           known->path);

    const char *why = binary->error != 0
                          ? pool_format(pool, "cannot be read (%s)", strerror(binary->error))
                          : "has been rebuilt or changed since the run";
    return pool_format(pool,
                       "no lines for %s: it %s; --symbols FOLDER finds a copy of the one that ran",
                       known->path, why);
}

static const place_t *complete(symbols_t *symbols, answer_t *answer, place_t place)
{
    known_binary_t *known = answer->question.known;
    /* Of code that is not the user's, the library's name says more than a line. */
    if (!known->object.application)
        place = (place_t){.function = place.function};
    if (place.file == NULL) {
        place.object = known->path;
        place.offset = answer->question.offset;
    }
    if (place.file == NULL && known->object.application) {
        answer->lack = source_covers(&known->binary, place.offset) ? LACK_LINE : LACK_UNIT;
        answer->note = note_on(known, answer->lack, symbols->pool);
    }
    place.built = known->object.modified;
    place.build = known->object.build_id_size > 0
                      ? crc32_z(0, known->object.build_id, known->object.build_id_size)
                      : known->object.modified ^ known->object.size << 32;
    return symbols_intern(symbols, place);
}

static size_t find_frames(const question_t *question, pool_t *pool, source_frame_t *found)
{
    binary_t *binary = &question->known->binary;
    size_t count = question->wanted == WANTED_FRAMES
                       ? source_frames(binary, question->offset, pool, found)
                       : 0;
    if (question->call != NULL)
        count +=
            tail_call_place(binary, question->offset, question->call, pool, &found[count].place);
    if (count == 0)
        found[count++].place = source_place(binary, question->offset, pool);
    return count;
}

static void doubt_line(symbols_t *symbols, answer_t *answer, const place_t *place)
{
    const question_t *question = &answer->question;
    uint32_t other =
        merged_call_line(&question->known->binary, question->offset, question->call, place);
    if (other == 0)
        return;
    answer->lack = LACK_CERTAINTY;
    answer->note =
        pool_format(symbols->pool,
                    "the %s at %s:%u may be that of line %u, as the compiler has merged the two; "
                    "-fno-crossjumping keeps them apart",
                    question->call, place->file, place->line, other);
}

answer_t symbols_look_up(symbols_t *symbols, question_t question)
{
    answer_t answer = {.question = question};
    symbols_open(symbols, question.known);
    if (question.wanted == WANTED_SYMBOL) {
        const char *name = symbol_table_public_name(&question.known->binary.table, question.offset);
        answer.symbol = name != NULL ? pool_text(symbols->pool, name) : NULL;
        return answer;
    }
    source_frame_t found[DIE_DEPTH_LIMIT + 1] = {0};
    size_t count = find_frames(&question, symbols->pool, found);
    answer.frames = heap_zeroed((count + 1) * sizeof(inlined_t));
    for (size_t i = 0; i < count; i++)
        answer.frames[i] =
            (inlined_t){complete(symbols, &answer, found[i].place), found[i].is_region};
    if (question.call != NULL && answer.lack == LACK_NOTHING)
        doubt_line(symbols, &answer, answer.frames[count - 1].place);
    return answer;
}
