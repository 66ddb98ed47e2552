/* The frame of the program: its heading, the library's settings, and `main`. */
#include "tool/report/base/heap.h"
#include "tool/reproduce/reproduce.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static bool ends_in(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

const char *script_stem(const script_t *script, const char *call, form_t *form)
{
    const char *name = strchr(call, '_') + 1;
    *form = ends_in(name, "_init") ? FORM_PERSISTENT
            : name[0] == 'I'       ? FORM_NONBLOCKING
                                   : FORM_BLOCKING;
    name += *form == FORM_NONBLOCKING;
    char *stem = heap_copy(name, strlen(name) - (*form == FORM_PERSISTENT ? strlen("_init") : 0));
    stem[0] = (char)tolower((unsigned char)stem[0]);
    return pool_take(script->pool, stem);
}

void script_write_call(const script_t *script, const char *call, const char *arguments)
{
    form_t form;
    script_stem(script, call, &form);
    if (form == FORM_BLOCKING) {
        fprintf(script->out, "    %s(%s);\n", call, arguments);
        return;
    }
    fprintf(script->out,
            "    MPI_Request request;\n    %s(%s, %s&request);\n%s    MPI_Wait(&request, "
            "MPI_STATUS_IGNORE);\n",
            call, arguments, form == FORM_PERSISTENT ? "MPI_INFO_NULL, " : "",
            form == FORM_PERSISTENT ? "    MPI_Start(&request);\n" : "");
}

static const char *read_call(const json_t *side, const char *fallback, pool_t *pool)
{
    const char *call = json_string_value(json_object_get(side, "call"));
    if (call == NULL || call[strspn(call, LETTERS)] != '\0' ||
        (strncmp(call, "MPI_", 4) != 0 && strncmp(call, "MPIX_", 5) != 0) || strlen(call) < 8)
        return fallback;
    return pool_bytes(pool, call, strlen(call) - (ends_in(call, "_c") ? 2 : 0));
}

static int read_rank(const json_t *recipe, const char *key, int fallback)
{
    const json_t *value = json_object_get(recipe, key);
    json_int_t rank = json_is_integer(value) ? json_integer_value(value) : -1;
    return rank >= 0 && rank < INT_MAX - 1 ? (int)rank : fallback;
}

/* Without the sender's type, as when the job died first, the receiver's stands for it. */
static bool read_script(script_t *script)
{
    const json_t *recipe = script->recipe;
    const json_t *send = json_object_get(recipe, "send"),
                 *receive = json_object_get(recipe, "receive");
    const json_t *sent = json_object_get(send, "type"),
                 *received = json_object_get(receive, "type");
    script->send_call = read_call(send, "MPI_Send", script->pool);
    script->receive_call = read_call(receive, "MPI_Recv", script->pool);
    script->bytes = json_integer_value(json_object_get(receive, "bytes"));
    script->receiver = read_rank(recipe, "receiver", 1);
    script->sender = read_rank(recipe, "sender", script->receiver == 0);
    script->root = read_rank(recipe, "root", 0);
    script->ranks = read_rank(recipe, "ranks", MAX(script->sender, script->receiver) + 1);
    script->in_place = json_is_true(json_object_get(recipe, "in_place"));
    return shape_read(sent != NULL ? sent : received, &script->send, script->pool) &&
           shape_read(received, &script->receive, script->pool) && script->bytes >= 0 &&
           script->ranks > 0;
}

static void write_heading(const script_t *script, const char *library)
{
    bool plain =
        library != NULL && library[0] != '\0' && library[strspn(library, LETTERS " .-()")] == '\0';
    fprintf(script->out,
            "/* %s gave wrong data with %s. This program repeats that operation\n"
            " * with synthetic data and checks the result. It was written by `strata reproduce`.\n"
            " *\n"
            " *     mpicc reproducer.c -o reproducer && mpirun -n %d ./reproducer\n"
            " *\n"
            " * It prints \"RESULT wrong\" and exits with 1 if the fault shows.%s */\n"
            "#define _POSIX_C_SOURCE 200112L\n"
            "#include <mpi.h>\n%s#include <stdint.h>\n#include <stdio.h>\n#include "
            "<stdlib.h>\n#include <string.h>\n\n"
            "#define RANKS %d\n"
            "static int rank, size;\n\n",
            script->receive_call, plain ? library : "this MPI library", script->ranks,
            json_is_true(json_object_get(script->recipe, "inter"))
                ? "\n * The original call was on an intercommunicator."
                : "",
            strncmp(script->receive_call, "MPIX_", 5) == 0
                ? "#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n"
                : "",
            script->ranks);
}

static void write_settings(const script_t *script)
{
    const json_t *settings = json_object_get(script->recipe, "settings");
    for (size_t i = 0, written = 0; i < json_array_size(settings); i++) {
        const char *setting = json_string_value(json_array_get(settings, i));
        size_t name = setting != NULL ? strspn(setting, LETTERS) : 0;
        if (name == 0 || setting[name] != '=' ||
            setting[strspn(setting, LETTERS "=,.:;^/+- ")] != '\0')
            continue;
        if (written++ == 0)
            fputs(
                "    /* The library's settings in the job, unless the environment has others. */\n",
                script->out);
        fprintf(script->out, "    setenv(\"%.*s\", \"%s\", 0);\n", (int)name, setting,
                setting + name + 1);
    }
}

static void write_main(const script_t *script)
{
    fputs("int main(int argc, char **argv)\n{\n", script->out);
    write_settings(script);
    fputs("    MPI_Init(&argc, &argv);\n"
          "    MPI_Comm comm = MPI_COMM_WORLD;\n"
          "    MPI_Comm_rank(comm, &rank);\n"
          "    MPI_Comm_size(comm, &size);\n"
          "    if (rank == 0 && size < RANKS)\n"
          "        printf(\"the fault was seen on %d ranks, and may need that many\\n\", RANKS);\n"
          "    if (size > RANKS) {\n"
          "        MPI_Comm_split(MPI_COMM_WORLD, rank < RANKS, rank, &comm);\n"
          "        size = RANKS;\n"
          "    }\n"
          "    int wrong = rank < RANKS && run(comm) > 0, any_wrong = 0;\n"
          "    fflush(stdout);\n"
          "    MPI_Allreduce(&wrong, &any_wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);\n"
          "    if (rank == 0)\n"
          "        printf(\"RESULT %s\\n\", wrong || any_wrong ? \"wrong\" : \"right\");\n"
          "    fflush(stdout);\n"
          "    MPI_Finalize();\n"
          "    return wrong || any_wrong;\n"
          "}\n",
          script->out);
}

const char *program_write(FILE *out, const json_t *recipe, const char *library, pool_t *pool)
{
    script_t script = {.out = out, .pool = pool, .recipe = recipe};
    const char *problem = "its record makes no sense";
    if (recipe != NULL && read_script(&script)) {
        write_heading(&script, library);
        problem = json_object_get(recipe, "operator") != NULL ? reduction_write(&script)
                  : json_object_get(recipe, "ranks") != NULL  ? collective_write(&script)
                                                              : message_write(&script);
        write_main(&script);
    }
    shape_free(&script.send);
    shape_free(&script.receive);
    return problem;
}
