/* A recipe comes from a record, which may hold anything. */
#include "tool/reproduce/reproduce.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define INT "{'size':4,'lb':0,'extent':4,'name':'MPI_INT','class':2}"

static char *program;

/* Single quotes stand for double ones. Returns why there is no program, or NULL. */
static const char *write_from(const char *text)
{
    char *json = strdup(text);
    for (char *quote = json; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    json_t *recipe = json_loads(json, 0, NULL);
    assert_non_null(recipe);
    size_t size;
    pool_t pool = {0};
    free(program);
    FILE *out = open_memstream(&program, &size);
    const char *problem = program_write(out, recipe, "MPI */ 1", &pool);
    fclose(out);
    pool_free(&pool);
    json_decref(recipe);
    free(json);
    return problem;
}

static void text_of_a_record_cannot_become_code(void **state)
{
    (void)state;
    assert_null(
        write_from("{'send':{'call':'MPI_Send(); evil','type':{'size':4,'name':'MPI_INT; evil'}},"
                   "'receive':{'call':'evil','bytes':8},'settings':['A=\\'); evil','B=1,2',7]}"));
    assert_null(strstr(program, "evil"));
    assert_null(strstr(program, "MPI */"));
    assert_non_null(strstr(program, "setenv(\"B\", \"1,2\", 0);"));
    assert_non_null(strstr(program, "MPI_Type_contiguous(4, MPI_BYTE"));
}

static void a_recipe_that_makes_no_sense_is_refused(void **state)
{
    (void)state;
    static const char *const recipes[] = {
        "{'receive':{'bytes':-1}}",
        "{'receive':{'bytes':9223372036854775807}}",
        "{'receive':{'bytes':4,'type':{'size':0}}}",
        "{'receive':{'bytes':4,'type':{'size':4,'parts':[7]}}}",
        "{'receive':{'bytes':4,'type':{'size':8,'parts':[[0,1,4," INT "]]}}}",
        "{'receive':{'bytes':4,'type':{'size':8,'parts':[[0,2,-9223372036854775807," INT "]]}}}",
        "{'ranks':2,'receive':{'call':'MPI_Unheard_of','bytes':4}}",
        "{'ranks':0,'receive':{'call':'MPI_Bcast','bytes':4}}",
        "{'ranks':2,'operator':7,'receive':{'call':'MPI_Scan','bytes':4}}",
        "{'ranks':2,'operator':'MPI_MINLOC','receive':{'call':'MPI_Scan','bytes':4,'type':" INT
        "}}",
    };
    for (size_t i = 0; i < sizeof(recipes) / sizeof(*recipes); i++)
        assert_non_null(write_from(recipes[i]));
}

static void parts_at_absolute_addresses_are_put_side_by_side(void **state)
{
    (void)state;
    assert_null(
        write_from("{'receive':{'bytes':12,'type':{'size':12,'lb':6000000,'extent':140000000000000,"
                   "'parts':[[6000000,2,4," INT "],[140000006000000,1,4," INT "]]}}}"));
    assert_non_null(strstr(program, "(int[]){2, 1}, (MPI_Aint[]){0, 128}"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_of_a_record_cannot_become_code),
        cmocka_unit_test(a_recipe_that_makes_no_sense_is_refused),
        cmocka_unit_test(parts_at_absolute_addresses_are_put_side_by_side),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(program);
    return failures;
}
