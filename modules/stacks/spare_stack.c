/* Hooks pthread_create. Stacks are reused, as libgomp starts threads for every nested region. */
#include "spare_stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <strata/hook.h>
#include <sys/mman.h>

enum {
    GUARD_SIZE = 1 << 16,
    STACK_SIZE = 1 << 20, /* the program's own handlers may run on it too */
    POOL_SIZE = 64,
};

/* What a thread is given at its start, and gives back at its end. */
typedef struct kit {
    void *(*routine)(void *);
    void *argument;
    char *memory;
} kit_t;

static strata_function_t real_create;
static pthread_key_t key;
static kit_t *_Atomic pool[POOL_SIZE];

static void free_kit(kit_t *kit)
{
    for (size_t i = 0; i < POOL_SIZE; i++) {
        kit_t *none = NULL;
        if (pool[i] == NULL && atomic_compare_exchange_strong(&pool[i], &none, kit))
            return;
    }
    munmap(kit->memory, GUARD_SIZE + STACK_SIZE);
}

/* A kit lies at the top of its own stack. */
static kit_t *new_kit(void)
{
    for (size_t i = 0; i < POOL_SIZE; i++) {
        kit_t *kit = pool[i] != NULL ? atomic_exchange(&pool[i], NULL) : NULL;
        if (kit != NULL)
            return kit;
    }
    char *memory = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    mprotect(memory, GUARD_SIZE, PROT_NONE);
    kit_t *kit = (kit_t *)(memory + GUARD_SIZE + STACK_SIZE) - 1;
    kit->memory = memory;
    return kit;
}

/* The program may have set a stack of its own since, which stays. */
static void at_thread_end(void *value)
{
    kit_t *kit = value;
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 &&
        (present.ss_sp != kit->memory + GUARD_SIZE ||
         sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        free_kit(kit);
}

static STRATA_COLD void equip(kit_t *kit)
{
    stack_t present,
        spare = {.ss_sp = kit->memory + GUARD_SIZE, .ss_size = STACK_SIZE - sizeof(*kit)};
    /* A sanitizer has given it one already. */
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0)
        sigaltstack(&spare, NULL);
    pthread_setspecific(key, kit);
}

static void *start_thread(void *argument)
{
    kit_t *kit = argument;
    equip(kit);
    return kit->routine(kit->argument);
}

static int on_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                     void *argument)
{
    __typeof__(pthread_create) *create = (__typeof__(create))real_create;
    kit_t *kit = new_kit();
    if (kit == NULL)
        return create(thread, attributes, routine, argument);
    kit->routine = routine;
    kit->argument = argument;
    int error = create(thread, attributes, start_thread, kit);
    if (error != 0)
        free_kit(kit);
    return error;
}

void spare_stack_provide(void)
{
    unsigned owners =
        STRATA_HOOK_IN(STRATA_OWNER_APPLICATION) | STRATA_HOOK_IN(STRATA_OWNER_RUNTIME);
    if (pthread_key_create(&key, at_thread_end) == 0)
        strata_hook("pthread_create", owners, (strata_function_t)on_create, &real_create);
}
