/* Builds plans as the core does, from sound input and from randomly damaged input. */
#include "config/plan.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    ROUNDS = 3000,
    CAPACITY = 1 << 20
};

static const char sample[] = "# tools\r\n"
                             "globalpcontrol typed 3 pointer\n"
                             "module \"profile\" # first\n"
                             "argument phases 16\n"
                             "argument clock monotonic\n"
                             "pcontrol on\n"
                             "stack \xE2\x80\x9Crow one\xE2\x80\x9D\n"
                             "argument key\xC2\xA0some value\n"
                             "module profile\n"
                             "bypass off\n";

static int scratch_fd;
static char scratch[64];
static unsigned short seed[3] = {2, 0, 26};
static unsigned char bytes[CAPACITY];

static size_t below(size_t bound)
{
    return (size_t)nrand48(seed) % bound;
}

static config_request_t request_for(const void *content, size_t size)
{
    assert_int_equal(ftruncate(scratch_fd, 0), 0);
    assert_int_equal(pwrite(scratch_fd, content, size, 0), size);
    return (config_request_t){.prefix = getenv("STRATA_TEST_BUILD"), .file = scratch};
}

/* Returns whether there was a plan. */
static bool check_outcome(const config_request_t *request)
{
    config_plan_t plan;
    config_error_t error;
    if (!config_plan_build(request, &plan, &error)) {
        assert_non_null(strstr(error.text, ": "));
        assert_null(strchr(error.text, '\n'));
        assert_true(error.hint[0] != '\0');
        return false;
    }
    size_t next = 0;
    for (size_t i = 0; i < plan.stack_count; i++) {
        assert_int_equal(plan.stacks[i].first, next);
        for (; next < plan.stacks[i].first + plan.stacks[i].count; next++) {
            assert_int_equal(plan.layers[next].stack, i);
            assert_int_equal(plan.layers[next].path[0], '/');
            assert_true((plan.layers[next].module == NULL) == (plan.layers[next].config == NULL));
        }
    }
    assert_int_equal(next, plan.layer_count);
    config_plan_free(&plan);
    return true;
}

static size_t mutate_text(size_t size)
{
    static const char awkward[] = "\0\n\r \"'#\xFF\xFE\xE2\x80\xA0\xD8/.-9";
    size_t at = below(size);
    size_t length = below(size - at) % 40;
    switch (below(4)) {
    case 0:
        bytes[at] = (unsigned char)below(256);
        return size;
    case 1:
        bytes[at] = (unsigned char)awkward[below(sizeof(awkward) - 1)];
        return size;
    case 2:
        memmove(bytes + at, bytes + at + length, size - at - length);
        return size - length;
    default:
        memmove(bytes + at + length, bytes + at, size - at);
        return size + length;
    }
}

static void a_damaged_file_gives_a_sound_plan_or_one_message(void **state)
{
    (void)state;
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t width = round % 4 == 0 ? 2 : 1;
        size_t size = width * strlen(sample);
        memset(bytes, 0, size);
        for (size_t i = 0; sample[i] != '\0'; i++)
            bytes[i * width] = (unsigned char)sample[i];
        for (size_t changes = 1 + below(4); changes > 0; changes--)
            size = mutate_text(size);
        config_request_t request = request_for(bytes, size);
        accepted += check_outcome(&request);
    }
    assert_in_range(accepted, ROUNDS / 50, ROUNDS - ROUNDS / 50);
}

static void a_damaged_descriptor_gives_a_sound_plan_or_one_message(void **state)
{
    (void)state;
    config_plan_t plan;
    config_error_t error;
    config_request_t request = {.prefix = getenv("STRATA_TEST_BUILD"), .with = "profile"};
    assert_true(config_plan_build(&request, &plan, &error));
    FILE *file = fopen(plan.layers[0].path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof(bytes), file);
    fclose(file);
    /* The descriptor and its option table lie near each other. */
    const unsigned char *descriptor = memmem(bytes, size, plan.layers[0].module, 8);
    config_plan_free(&plan);
    assert_non_null(descriptor);

    request = request_for(bytes, size);
    request.with = scratch;
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t at = round % 2 ? below(4096) : (size_t)(descriptor - bytes) - 256 + below(640);
        assert_int_equal(pwrite(scratch_fd, &(char){(char)below(256)}, 1, (off_t)at), 1);
        accepted += check_outcome(&request);
        assert_int_equal(pwrite(scratch_fd, &bytes[at], 1, (off_t)at), 1);
    }
    assert_in_range(accepted, 1, ROUNDS - 1);
}

static void a_list_beats_a_file_and_empty_variables_are_unset(void **state)
{
    (void)state;
    setenv("STRATA_WITH", "profile", 1);
    setenv("PNMPI_CONF", "file", 1);
    setenv("STRATA_SET", "", 1);
    config_request_t request = config_request_from_environment("/prefix", "mpich");
    assert_string_equal(request.with, "profile");
    assert_null(request.file);
    assert_null(request.set);

    setenv("STRATA_WITH", "", 1);
    request = config_request_from_environment("/prefix", "mpich");
    assert_null(request.with);
    assert_string_equal(request.file, "file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_file_gives_a_sound_plan_or_one_message),
        cmocka_unit_test(a_damaged_descriptor_gives_a_sound_plan_or_one_message),
        cmocka_unit_test(a_list_beats_a_file_and_empty_variables_are_unset),
    };
    scratch_fd = memfd_create("configuration", 0);
    snprintf(scratch, sizeof(scratch), "/proc/self/fd/%d", scratch_fd);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
