/* Writes nodes and edges, with labels that stay text. */
#include "tool/report/writers/dot.h"

#include <string.h>

static void write_label(FILE *out, const char *text)
{
    fputs("label=\"", out);
    for (; *text != '\0'; text++) {
        if (*text == '\n')
            fputs("\\n", out);
        else if (*text == '&') /* Graphviz reads HTML's entities in any label */
            fputs("&amp;", out);
        else
            fprintf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    fputc('"', out);
}

void dot_begin(dot_t *dot, const char *title)
{
    dot->picture++;
    if (dot->data != NULL)
        return;
    fprintf(dot->page.out, "  subgraph cluster_%zu {\n    ", dot->picture);
    write_label(dot->page.out, title);
    fputs(";\n", dot->page.out);
}

void dot_end(dot_t *dot)
{
    if (dot->data == NULL)
        fputs("  }\n", dot->page.out);
}

static void write_attributes(FILE *out, const char *label, const char *colour, const char *more)
{
    fputs(" [", out);
    write_label(out, label != NULL ? label : "");
    if (colour != NULL)
        fprintf(out, ", fillcolor=\"%s\"", colour);
    if (more != NULL)
        fprintf(out, ", %s", more);
    fputs("];\n", out);
}

void dot_node(dot_t *dot, uint64_t node, const char *label, const char *colour,
              const char *attributes)
{
    if (dot->data != NULL) {
        json_array_append_new(json_object_get(dot->data, "nodes"),
                              json_pack("{s:s, s:b}", "label", label != NULL ? label : "", "fault",
                                        colour != NULL && strcmp(colour, DOT_FAULT_COLOUR) == 0));
        return;
    }
    fprintf(dot->page.out, "    n%zu_%ju", dot->picture, (uintmax_t)node);
    write_attributes(dot->page.out, label, colour, attributes);
}

void dot_edge(dot_t *dot, uint64_t from, uint64_t to, const char *label, const char *attributes)
{
    if (dot->data != NULL) {
        json_array_append_new(
            json_object_get(dot->data, "edges"),
            json_pack("[I, I, b]", (json_int_t)from, (json_int_t)to,
                      attributes != NULL && strstr(attributes, "dashed") != NULL));
        return;
    }
    fprintf(dot->page.out, "    n%zu_%ju -> n%zu_%ju", dot->picture, (uintmax_t)from, dot->picture,
            (uintmax_t)to);
    write_attributes(dot->page.out, label, NULL, attributes);
}

const char *dot_class_colour(size_t class_number)
{
    static const char *const colours[] = {"#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6",
                                          "#ffff99", "#8dd3c7", "#fccde5", "#d9d9d9"};
    return colours[class_number % (sizeof(colours) / sizeof(*colours))];
}
