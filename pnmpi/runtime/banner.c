/* Lists stacks, modules and what they have registered, in the layout that scripts parse. */
#include "pnmpi/runtime/banner.h"

#include "pnmpi/runtime/entries.h"

#include <stdio.h>

static void print_offers(const offer_t *newest, bool globals)
{
    const char *heading = globals ? "      Globals:\n" : "      Services:\n";
    for (const offer_t *offer = newest; offer != NULL; offer = offer->older) {
        if (offer->is_global != globals)
            continue;
        printf("%s        %s (%s%s)\n", heading, offer->name,
               globals ? "" : "signature: ", offer->signature);
        heading = "";
    }
}

static void print_module(const entry_t *entry)
{
    const strata_layer_info_t *layer = entry->layer;
    printf("    %s", layer->name);
    if (entry->name != NULL)
        printf(" (registered as: %s)", entry->name);
    printf("%s\n", layer->pcontrol ? " (Pcontrol: 1)" : "");
    for (size_t i = 0; i < layer->argument_count; i++)
        printf("%s        %s: %s\n", i == 0 ? "      Arguments:\n" : "", layer->arguments[i].key,
               layer->arguments[i].value);
    print_offers(entry->offers, false);
    print_offers(entry->offers, true);
}

static void print_chain(void)
{
    const strata_stack_info_t *stack;
    printf(" Global settings:\n  Pcontrol: %d\n\n Loaded modules:\n", strata_pcontrol_mode());
    for (size_t i = 0; (stack = strata_stack_info(i)) != NULL; i++) {
        printf("  Stack %s:\n", stack->name);
        for (size_t position = stack->first; position < stack->first + stack->count; position++)
            print_module(entries_at(entries_handle_of(position)));
    }
}

void banner_print(const char *language)
{
    flockfile(stdout);
    printf("\n ======== P^nMPI, by Strata " STRATA_VERSION " ========\n\n");
    printf(" Application:\n  MPI interface: %s\n\n", language);
    if (strata_layer_info(0) == NULL && strata_stack_info(1) == NULL)
        printf(" No modules loaded.\n");
    else
        print_chain();
    printf("\n");
    fflush(stdout);
    funlockfile(stdout);
}
