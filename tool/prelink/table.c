/* Writes the rows of patcher/prelink_table.h. */
#include "tool/prelink/table.h"

#include "patcher/prelink_table.h"

#include <stdlib.h>
#include <string.h>

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED(...) TEXT_OF(__VA_ARGS__)

/* More words than any C function of MPI's has arguments. */
#define WORDS(type)                                                                                \
    type "a," type "b," type "c," type "d," type "e," type "f," type "g," type "h," type "i," type \
         "j," type "k," type "l," type "m," type "n"

typedef struct table {
    const prelink_t *link;
    FILE *file;
    size_t symbols; /* declared so far, as s0, s1 and so on */
    char *rows;
    size_t rows_size;
    FILE *stream; /* into `rows` */
} table_t;

static void write_string(FILE *file, const char *text)
{
    if (text == NULL) {
        fputs("0", file);
        return;
    }
    fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at) != NULL)
            fprintf(file, "\\%03o", *at);
        else
            fputc(*at, file);
    }
    fputc('"', file);
}

/* Declares the symbol, which need not be a name that C allows, and returns its number. */
static size_t declare(table_t *table, const char *symbol)
{
    size_t number = table->symbols++;
    fprintf(table->file, "extern char s%zu[] __asm__(", number);
    write_string(table->file, symbol);
    fputs(");\n", table->file);
    return number;
}

/* The row's address is that of `symbol`, if there is one. */
static void add_row(table_t *table, prelink_row_t row, const char *symbol)
{
    fprintf(table->stream, "{%d, %d, %d", row.kind, row.number, row.line);
    const char *const texts[] = {row.file, row.name, row.text};
    for (size_t i = 0; i < sizeof(texts) / sizeof(texts[0]); i++) {
        fputs(", ", table->stream);
        write_string(table->stream, texts[i]);
    }
    if (symbol != NULL)
        fprintf(table->stream, ", s%zu", declare(table, symbol));
    fputs("},\n", table->stream);
}

static void add_named(table_t *table, prelink_kind_t kind, const char *name, const char *symbol)
{
    add_row(table, (prelink_row_t){.kind = (int)kind, .name = name}, symbol);
}

static void add_arguments(table_t *table, const config_argument_t *arguments, size_t count)
{
    for (const config_argument_t *at = arguments; at < arguments + count; at++) {
        add_row(table,
                (prelink_row_t){PRELINK_ARGUMENT, 0, at->origin.line, at->origin.file, at->key,
                                at->value, NULL},
                NULL);
        add_row(table, (prelink_row_t){.kind = PRELINK_WRITTEN, .text = at->written}, NULL);
    }
}

static void add_layer(table_t *table, const unit_t *unit)
{
    const prelink_t *link = table->link;
    const config_layer_t *plan = unit->plan;
    add_row(table,
            (prelink_row_t){PRELINK_LAYER, plan->entry, plan->origin.line, plan->origin.file,
                            .name = plan->name},
            plan->module != NULL ? names_of_unit(link, unit, "strata_module_descriptor") : NULL);
    add_arguments(table, plan->arguments, plan->argument_count);
    if (plan->pcontrol)
        add_named(table, PRELINK_PCONTROL, NULL, NULL);
    if (!plan->bypass)
        add_named(table, PRELINK_ESSENTIAL, NULL, NULL);
    if (unit->pnmpi != PNMPI_USE_NONE)
        add_named(table, PRELINK_SELF, NULL, names_of_adapter(link, unit, PNMPI_ADAPTER_SELF));
    for (size_t i = 0; i < unit->symbols.count; i++) {
        const symbol_t *symbol = &unit->symbols.items[i];
        if (symbol->defined && names_function(link, symbol->name) == symbol->name)
            add_named(table, PRELINK_WRAPPER, symbol->name, names_entry(link, unit, symbol->name));
        if (symbol->defined && symbol->visible)
            add_named(table, PRELINK_SYMBOL, symbol->name, names_of_unit(link, unit, symbol->name));
    }
}

static void add_library(table_t *table)
{
    static const char world[] = "ompi_mpi_comm_world";
    const prelink_t *link = table->link;
    if (symbols_define(link->trial.library, world))
        add_named(table, PRELINK_LIBRARY, world, world);
    for (size_t i = 0; i < link->core.count; i++) {
        const char *name = link->core.items[i].name;
        if (name[0] == 'M' && names_library(link, name) != NULL)
            add_named(table, PRELINK_LIBRARY, name, names_library(link, name));
        for (size_t k = 0; strncmp(name, "mpi", 3) == 0 && k < link->trial.binding_count; k++)
            if (link->trial.bindings[k].symbols.archive &&
                symbols_define(link->trial.bindings[k].symbols, name))
                add_named(table, PRELINK_LIBRARY, name, names_of_binding(link, name));
    }
}

bool table_needs_zlib(const prelink_t *link)
{
    for (size_t i = 0; i < link->plan->layer_count; i++)
        if (link->plan->layers[i].module != NULL)
            return true;
    return false;
}

static void add_rows(table_t *table)
{
    const prelink_t *link = table->link;
    const config_plan_t *plan = link->plan;
    add_row(table,
            (prelink_row_t){PRELINK_PLAN, (int)plan->pcontrol, .name = link->trial.family,
                            .text = plan->with},
            NULL);
    for (const config_stack_t *stack = plan->stacks; stack < plan->stacks + plan->stack_count;
         stack++) {
        add_row(table,
                (prelink_row_t){PRELINK_STACK, stack->entry, stack->origin.line, stack->origin.file,
                                .name = stack->name},
                NULL);
        add_arguments(table, stack->arguments, stack->argument_count);
        for (size_t i = 0; i < stack->count; i++)
            add_layer(table, &link->units[stack->first + i]);
    }
    add_library(table);
    if (link->runtime.count > 0)
        add_named(table, PRELINK_EXTENSION, NULL,
                  names_of_runtime(link, "strata_extension_descriptor"));
    /* The core's references to zlib are weak, and would draw nothing from an archive. */
    add_named(table, PRELINK_END, NULL, table_needs_zlib(link) ? "deflate" : NULL);
    add_named(table, PRELINK_END, NULL, table_needs_zlib(link) ? "crc32" : NULL);
}

static void write_detour(table_t *table, const detour_t *detour)
{
    const char *result = strncmp(detour->function, "MPI_Wti", 7) == 0 ? "double" : "long";
    size_t usual = declare(table, detour->usual);
    size_t quiet = declare(table, detour->quiet);
    fprintf(table->file,
            "%s %s(" WORDS(
                "long ") ")\n"
                         "{ return ((__typeof__(&%s))(strata_is_bypassing() ? s%zu : s%zu))(" WORDS(
                             "") "); }\n",
            result, detour->name, detour->name, quiet, usual);
}

/* Whatever links the program can usually compile C for it too. */
static const char *compile(work_t *work, const char *source)
{
    const char *object = work_path(work, ".o");
    const char *const compilers[] = {work->driver, getenv("CC"), "cc"};
    const char *output = "";
    for (size_t i = 0; i < sizeof(compilers) / sizeof(compilers[0]); i++)
        if (compilers[i] != NULL &&
            work_try(work,
                     work_command(work, compilers[i], "-w", "-O2", "-fPIC", "-c", "-x", "c", source,
                                  "-o", object, NULL),
                     &output) == 0)
            return object;
    work_fail("set CC to a C compiler for the program's machine",
              "cannot compile the chain's table: %.*s", (int)strcspn(output, "\n"), output);
}

const char *table_write(const prelink_t *link)
{
    const char *source = work_path(link->work, ".c");
    table_t table = {.link = link, .file = work_create(source)};
    table.stream = open_memstream(&table.rows, &table.rows_size);
    if (table.stream == NULL)
        longjmp(link->work->arena->exhausted, 1);
    fputs("/* Generated by strata prelink. */\n" EXPANDED(
              PRELINK_ROW) ";\n_Bool strata_is_bypassing(void);\n",
          table.file);
    add_rows(&table);
    for (size_t i = 0; i < link->detour_count; i++)
        write_detour(&table, &link->detours[i]);
    work_close(table.stream, source);
    fprintf(table.file, "const struct prelink_row strata_prelink_table[] = {\n%s};\n", table.rows);
    free(table.rows);
    work_close(table.file, source);
    return compile(link->work, source);
}
