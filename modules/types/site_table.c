#include "site_table.h"

#include "debug.h"
#include "table.h"

#include <gelf.h>
#include <stdlib.h>
#include <strata/hash.h>
#include <string.h>

enum {
    MOST_NUMBERS = 6
};

typedef struct type {
    const layout_t *layout;
    uint64_t shape;
} type_t;

typedef struct reader {
    site_table_t *table;
    const char *unit; /* NULL in a unit of another version, or after a line that makes no sense */
    type_t *types;
    size_t type_count;
    record_builder_t record;
    uint64_t record_shape;
} reader_t;

/* Returns the name after them, or NULL. */
static const char *read_numbers(const char *line, size_t count, size_t *numbers)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtoull(line, &end, 10);
        if (end == line || numbers[i] >> 48 != 0)
            return NULL;
        line = end;
    }
    return line + (*line == ' ');
}

static type_t type_numbered(const reader_t *reader, size_t number)
{
    return number - 1 < reader->type_count ? reader->types[number - 1] : (type_t){NULL, 0};
}

static void add_type(reader_t *reader, const layout_t *layout, uint64_t shape)
{
    if (array_grow(&reader->types, reader->type_count, sizeof(type_t)))
        reader->types[reader->type_count++] = (type_t){layout, layout != NULL ? shape | 1 : 0};
    else
        reader->unit = NULL;
}

static void add_site(reader_t *reader, const size_t *n, const char *file)
{
    site_table_t *table = reader->table;
    type_t type = type_numbered(reader, n[1]);
    if (array_grow(&table->sites, table->count, sizeof(listed_site_t)))
        table->sites[table->count++] =
            (listed_site_t){reader->unit, file,      (unsigned)n[0], (int)n[2], (int)n[3],
                            (int)n[4],    (int)n[5], type.layout,    type.shape};
}

static void read_line(reader_t *reader, const char *line)
{
    size_t n[MOST_NUMBERS] = {0};
    size_t count = line[0] == 'S'                   ? MOST_NUMBERS
                   : strchr("NAM", line[0]) != NULL ? 2
                                                    : line[0] != 'W';
    const char *name = read_numbers(line + 1, count, n);
    if (name == NULL || line[0] == 'U') {
        reader->unit = n[0] == STRATA_SITE_VERSION ? name : NULL;
        reader->type_count = reader->record.count = 0;
    }
    if (name == NULL || reader->unit == NULL)
        return;
    uint64_t shape = strata_mix(strata_mix((uint64_t)line[0], 0), n[0]);
    if (line[0] == 'N' && n[0] <= STRATA_FORM_POINTER) {
        add_type(reader, layout_scalar(name, (strata_form_t)n[0], n[1]), strata_mix(shape, n[1]));
    } else if (line[0] == 'C') {
        add_type(reader, layout_complex(name, n[0]), shape);
    } else if (line[0] == 'A') {
        type_t element = type_numbered(reader, n[0]);
        add_type(reader, layout_array(element.layout, n[1]), strata_mix(element.shape, n[1]));
    } else if (line[0] == 'M') {
        type_t member = type_numbered(reader, n[1]);
        layout_add_member(&reader->record, name, n[0], member.layout);
        reader->record_shape = strata_mix(reader->record_shape ^ shape, member.shape);
    } else if (line[0] == 'R') {
        add_type(reader, layout_record(&reader->record, name, n[0]), reader->record_shape ^ shape);
        reader->record = (record_builder_t){0};
        reader->record_shape = 0;
    } else if (line[0] == 'S') {
        add_site(reader, n, name);
    } else if (line[0] == 'W') {
        if (array_grow(&reader->table->wrappers, reader->table->wrapper_count, sizeof(name)))
            reader->table->wrappers[reader->table->wrapper_count++] = name;
    } else if (line[0] != 'U') {
        reader->unit = NULL;
    }
}

static void read_section(site_table_t *table, Elf_Scn *section, const GElf_Shdr *header)
{
    if ((header->sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0)
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    if (data == NULL || data->d_buf == NULL ||
        !array_grow(&table->texts, table->text_count, sizeof(char *)))
        return;
    char *text = calloc(data->d_size + 1, 1);
    if (text == NULL)
        return;
    memcpy(text, data->d_buf, data->d_size);
    table->texts[table->text_count++] = text;
    reader_t reader = {.table = table};
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest))
        read_line(&reader, line);
    free(reader.types);
    free(reader.record.members);
}

static void read_file(site_table_t *table, Elf *elf)
{
    size_t names;
    GElf_Shdr header;
    if (elf == NULL || elf_getshdrstrndx(elf, &names) != 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name != NULL && strcmp(name, STRATA_SITE_SECTION) == 0)
            read_section(table, section, &header);
    }
}

const site_table_t *site_table_of(binary_t *binary)
{
    if (binary->table == NULL && (binary->table = calloc(1, sizeof(site_table_t))) != NULL) {
        debug_open(binary);
        read_file(binary->table, binary->separate != NULL ? binary->separate : binary->code);
    }
    return binary->table != NULL && binary->table->count > 0 ? binary->table : NULL;
}
