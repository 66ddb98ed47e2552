/* The pnmpi command: runs a program with libpnmpi preloaded. It goes after the MPI launcher. */
#include <argp.h>
#include <errno.h>
#include <limits.h>
#include <pnmpi-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <strata/base.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

STRATA_API const char *argp_program_version = "P^nMPI " PNMPI_VERSION;

typedef struct request {
    const char *library;
    unsigned debug;
    char **command;
} request_t;

static const struct argp_option options[] = {
    {"config", 'c', "FILE", 0, "Read this configuration", 0},
    {"modules", 'm', "PATH", 0, "Look for modules here first; may be repeated", 0},
    {"quiet", 'q', NULL, 0, "Print no banner", 0},
    {"silent", 's', NULL, OPTION_ALIAS, NULL, 0},
    {"debug", 'd', "LEVEL", 0, "Print debug output on init, modules or call; may be repeated", 0},
    {"debug-node", 'n', "RANK", 0, "Once MPI is up, only this rank prints debug output", 0},
    {"fortran", 'f', NULL, 0, "Preload libpnmpif in the place of libpnmpi", 0},
    {"interface", 'i', "LANG", 0, "The program's language: c, or fortran, which means -f", 0},
    {0},
};

static noreturn void fail(const char *action, const char *object, const char *reason)
{
    fprintf(stderr, "Could not %s %s: %s\n", action, object, reason);
    exit(EXIT_FAILURE);
}

static void set(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        fail("set", name, strerror(errno));
}

/* An empty element would mean the working directory, so none is made. */
static void set_list(const char *name, const char *first, const char *second)
{
    char *list;
    first = first != NULL ? first : "";
    second = second != NULL ? second : "";
    if (asprintf(&list, "%s%s%s", first, first[0] != '\0' && second[0] != '\0' ? ":" : "", second) <
        0)
        fail("set", name, strerror(ENOMEM));
    set(name, list);
    free(list);
}

static void append(const char *name, const char *item)
{
    set_list(name, getenv(name), item);
}

static void add_debug_level(struct argp_state *state, const char *word)
{
    static const char *const levels[] = {"init", "modules", "call"};
    request_t *request = state->input;
    for (unsigned bit = 0; bit < sizeof(levels) / sizeof(*levels); bit++) {
        if (strcmp(word, levels[bit]) == 0) {
            request->debug |= 1U << bit;
            set("PNMPI_DBGLEVEL", (char[]){(char)('0' + request->debug), '\0'});
            return;
        }
    }
    argp_error(state, "Unknown debug level %s. The levels are init, modules and call.", word);
}

static error_t take_option(int key, char *value, struct argp_state *state)
{
    request_t *request = state->input;
    switch (key) {
    case 'c':
        set("PNMPI_CONF", value);
        return 0;
    case 'm':
        set_list("PNMPI_LIB_PATH", value, getenv("PNMPI_LIB_PATH"));
        return 0;
    case 'q':
    case 's':
        set("PNMPI_BE_SILENT", "1");
        return 0;
    case 'd':
        add_debug_level(state, value);
        return 0;
    case 'n':
        if (value[0] == '\0' || value[strspn(value, "0123456789")] != '\0')
            argp_error(state, "The debug node must be a rank, from 0, and not '%s'.", value);
        set("PNMPI_DBGNODE", value);
        return 0;
    case 'f':
    case 'i':
        if (key == 'i' && strcasecmp(value, "c") != 0 && strcasecmp(value, "fortran") != 0)
            argp_error(state, "Unknown interface %s. The interfaces are c and fortran.", value);
        request->library =
            key == 'i' && strcasecmp(value, "c") == 0 ? "libpnmpi.so" : "libpnmpif.so";
        return 0;
    case ARGP_KEY_ARG:
        request->command = &state->argv[state->next - 1];
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_usage(state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* By its bare name and a search path, since LD_PRELOAD splits at spaces. */
static void preload(const char *library)
{
    char prefix[PATH_MAX], path[PATH_MAX + 32];
    if (realpath("/proc/self/exe", prefix) == NULL)
        strcpy(prefix, PNMPI_INSTALL_PREFIX "/bin/pnmpi"); /* NOLINT: far below PATH_MAX */
    for (int level = 0; level < 2 && strrchr(prefix, '/') != NULL; level++)
        *strrchr(prefix, '/') = '\0';
    snprintf(path, sizeof(path), "%s/lib/%s", prefix, library);
    if (access(path, R_OK) != 0)
        fail("find", path, strerror(errno));
    if (strpbrk(path, ":;") != NULL)
        fail("preload", path, "the dynamic loader takes no path with ':' or ';'");
    *strrchr(path, '/') = '\0';
    append("LD_LIBRARY_PATH", path);
    append("LD_PRELOAD", library);

    /* AddressSanitizer stops a program in which any library is preloaded before its own. */
    const char *sanitizer = getenv("ASAN_OPTIONS");
    if (sanitizer == NULL || strstr(sanitizer, "verify_asan_link_order") == NULL)
        append("ASAN_OPTIONS", "verify_asan_link_order=0");
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = take_option,
        .args_doc = "PROGRAM [ARGUMENT...]",
        .doc = "Run an MPI program with a stack of tools. This is Strata " STRATA_VERSION
               " under PnMPI's name.\vExample: mpiexec -n 2 pnmpi -c tools.conf ./app",
    };
    request_t request = {.library = "libpnmpi.so"};
    if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &request) != 0 ||
        request.command == NULL)
        return argp_err_exit_status;
    preload(request.library);
    execvp(request.command[0], request.command);
    fail("execute", request.command[0], strerror(errno));
}
