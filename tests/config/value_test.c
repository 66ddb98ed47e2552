/* Option values of every type, and the lists that carry them to the ranks. */
#include "config/list.h"
#include "config/value.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static config_arena_t arena;

static bool parse(strata_option_type_t type, const char *text, void *field)
{
    strata_option_t option = {"key", type, .choices = "report abort"};
    config_argument_t argument = {"key", text, {"file", 3}, text};
    config_error_t error;
    if (config_value_parse(&arena, "owner", &option, &argument, field, &error))
        return true;
    assert_non_null(strstr(error.text, "file:3: owner: bad value"));
    assert_true(error.hint[0] != '\0');
    return false;
}

static void whole_numbers_keep_their_exact_value(void **state)
{
    (void)state;
    static const struct {
        strata_option_type_t type;
        const char *text;
        uint64_t value;
    } cases[] = {
        {STRATA_OPT_COUNT, "0", 0},
        {STRATA_OPT_COUNT, "010", 10},
        {STRATA_OPT_COUNT, "1e6", 1000000},
        {STRATA_OPT_COUNT, "18446744073709551615", UINT64_MAX},
        {STRATA_OPT_DURATION, "60", 60000000000},
        {STRATA_OPT_DURATION, "0.1s", 100000000},
        {STRATA_OPT_DURATION, "250 ms", 250000000},
        {STRATA_OPT_DURATION, "3\xC2\xB5s", 3000},
        {STRATA_OPT_DURATION, "1.5m", 90000000000},
        {STRATA_OPT_DURATION, "1H", 3600000000000},
        {STRATA_OPT_SIZE, "512", 512},
        {STRATA_OPT_SIZE, "64K", 65536},
        {STRATA_OPT_SIZE, "8MiB", 8388608},
        {STRATA_OPT_SIZE, "1.5gb", 1610612736},
    };
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        uint64_t value = 1;
        assert_true(parse(cases[i].type, cases[i].text, &value));
        assert_int_equal(value, cases[i].value);
    }
}

static void doubtful_values_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][10] = {
        [STRATA_OPT_FLAG] = {"", "2", "onn"},
        [STRATA_OPT_COUNT] = {"", "-1", "1.000", "1,000", "0x10", "1e-3", "18446744073709551616"},
        [STRATA_OPT_REAL] = {"", "0,5", "nan", "inf", "1e999", "1 2"},
        [STRATA_OPT_DURATION] = {"", "s", "-1s", "1,5s", "1m30s", "5 parsecs", "1e30h", "1e-12"},
        [STRATA_OPT_SIZE] = {"", "K", "1.024", "4X", "16777216T"},
        [STRATA_OPT_CHOICE] = {"", "rep", "report abort"},
        [STRATA_OPT_COUNTS] = {"1 two", "1-4"},
        [STRATA_OPT_WORDS] = {"a \"b c"},
    };
    for (size_t type = 0; type < sizeof(cases) / sizeof(*cases); type++) {
        for (const char *const *text = cases[type]; *text != NULL; text++) {
            strata_words_t field;
            if (parse((strata_option_type_t)type, *text, &field))
                fail_msg("'%s' passed as type %zu", *text, type);
        }
    }
}

static void each_type_fills_its_own_field(void **state)
{
    (void)state;
    bool flags[2] = {false, true};
    assert_true(parse(STRATA_OPT_FLAG, "Yes", flags) && flags[0] && flags[1]);
    assert_true(parse(STRATA_OPT_FLAG, "0", flags) && !flags[0] && flags[1]);
    int choices[2] = {0, 7};
    assert_true(parse(STRATA_OPT_CHOICE, "ABORT", choices) && choices[0] == 1 && choices[1] == 7);
    double real = 0;
    assert_true(parse(STRATA_OPT_REAL, "-2.5e-1", &real) && real == -0.25);
    const char *text = NULL;
    assert_true(parse(STRATA_OPT_STRING, " a  b", &text));
    assert_string_equal(text, " a  b");

    strata_counts_t counts = {0};
    assert_true(parse(STRATA_OPT_COUNTS, "2, 4 8", &counts));
    assert_int_equal(counts.count, 3);
    assert_memory_equal(counts.items, ((uint64_t[]){2, 4, 8}), 3 * sizeof(uint64_t));
    strata_words_t words = {0};
    assert_true(parse(STRATA_OPT_WORDS, "'a b' c#d", &words));
    assert_int_equal(words.count, 2);
    assert_string_equal(words.items[0], "a b");
    assert_string_equal(words.items[1], "c#d");
    assert_true(parse(STRATA_OPT_WORDS, "", &words) && words.count == 0);
}

static void a_list_carries_any_bytes_on_one_line(void **state)
{
    (void)state;
    char every_byte[256] = "";
    for (int i = 1; i < 256; i++)
        every_byte[i - 1] = (char)i;
    const char *items[] = {every_byte, "a.b=%2C,%", "%"};
    const char *list = config_list_encode(&arena, (config_names_t){items, 3});
    assert_null(strpbrk(list, "\n\r"));

    config_names_t decoded = config_list_decode(&arena, list);
    assert_int_equal(decoded.count, 3);
    for (size_t i = 0; i < decoded.count; i++)
        assert_string_equal(decoded.items[i], items[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_keep_their_exact_value),
        cmocka_unit_test(doubtful_values_are_refused),
        cmocka_unit_test(each_type_fills_its_own_field),
        cmocka_unit_test(a_list_carries_any_bytes_on_one_line),
    };
    if (setjmp(arena.exhausted) != 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    config_arena_clear(&arena);
    return failed;
}
