/* Stretches a small real run to any size. The script `simulate` records one and calls this. */
#include "bench/simulator/node.h"

#include "core/run/codec.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_RANKS = 1 << 24,
    MOST_JOBS = 1024
};

static const char usage[] =
    "Usage: simulator NODE-FILE NEW-DIR [--ranks N] [--per-node N] [--seed N] [--jobs N]\n"
    "                 [--placement block|cyclic|scattered]\n"
    "Writes a simulated run, and prints the rank that plays the recorded culprit.\n";

static _Noreturn void give_up(const char *subject, const char *problem)
{
    fprintf(stderr, "simulator: %s: %s\n", subject, problem);
    exit(2);
}

static uint32_t number_in(const char *text, uint32_t least, uint32_t most)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end != '\0' || number < least || number > most) {
        fprintf(stderr, "simulator: %s: expected a number from %u to %u\n", text, least, most);
        exit(2);
    }
    return (uint32_t)number;
}

static placement_t placement_named(const char *name)
{
    static const char *const names[] = {"block", "cyclic", "scattered"};
    for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
        if (strcmp(name, names[i]) == 0)
            return (placement_t)i;
    give_up(name, "expected block, cyclic or scattered");
}

/* Returns the number of processes to write with. */
static uint32_t parse(int argc, char **argv, layout_t *layout)
{
    static const struct option flags[] = {
        {"ranks", required_argument, NULL, 'r'},     {"per-node", required_argument, NULL, 'n'},
        {"seed", required_argument, NULL, 's'},      {"jobs", required_argument, NULL, 'j'},
        {"placement", required_argument, NULL, 'p'}, {0}};
    uint32_t jobs = 1;
    int flag;
    while ((flag = getopt_long(argc, argv, "", flags, NULL)) != -1 && flag != '?') {
        if (flag == 'r')
            layout->size = number_in(optarg, LAYOUT_LEAST_RANKS, MOST_RANKS - 1);
        else if (flag == 'n')
            layout->per_node = number_in(optarg, 1, MOST_RANKS);
        else if (flag == 's')
            layout->seed = number_in(optarg, 0, UINT32_MAX);
        else if (flag == 'j')
            jobs = number_in(optarg, 1, MOST_JOBS);
        else
            layout->placement = placement_named(optarg);
    }
    if (flag == '?' || argc - optind != 2) {
        fputs(usage, stderr);
        exit(2);
    }
    return jobs;
}

int main(int argc, char **argv)
{
    layout_t layout = {.seed = 1, .size = 1024, .per_node = 128};
    uint32_t jobs = parse(argc, argv, &layout), job = 0;
    const char *node_file = argv[optind], *directory = argv[optind + 1];
    recording_t recording = {0};
    const char *problem = recording_load(&recording, node_file);
    if (problem != NULL || (problem = codec_open()) != NULL)
        give_up(node_file, problem);
    if (mkdir(directory, 0777) != 0)
        give_up(directory, strerror(errno));
    layout_complete(&layout);

    /* Each process starts the next, and waits for it at the end. */
    pid_t next = 0;
    while (job + 1 < jobs && (next = fork()) == 0)
        job++;
    if (next < 0)
        give_up("fork", strerror(errno));
    for (uint32_t node = job; node < layout.nodes; node += jobs)
        if ((problem = node_write(directory, &layout, node, &recording)) != NULL)
            give_up(directory, problem);
    int status = 0;
    if (next > 0 && (waitpid(next, &status, 0) != next || status != 0))
        give_up(directory, "some nodes were not written");
    if (job == 0)
        printf("%u\n", layout.culprit);
    layout_free(&layout);
    recording_free(&recording);
    return 0;
}
