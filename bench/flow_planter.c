/* Preloaded, it stands for the C library and spoils one copy or transfer inside the MPI. It knows
 * nothing of what `flow` records, and touches only a message's own bytes, so the MPI goes on. */
#include "flow_planter.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

_Thread_local plant_t flow_plant __attribute__((tls_model("initial-exec")));

static uint64_t word_at(const char *at)
{
    uint64_t word;
    memmove(&word, at, sizeof(word));
    return word;
}

/* Looks past our own frames and the hook of `flow`. False if Strata made the call for itself. */
static int note_caller(const char *call)
{
    void *frames[8];
    flow_plant.armed = 0;
    for (int i = 0, count = backtrace(frames, 8); i < count; i++) {
        Dl_info info;
        if (!dladdr(frames[i], &info) || strncmp(basename(info.dli_fname), "flow", 4) == 0)
            continue;
        if (strstr(info.dli_fname, "/lib/strata/") != NULL || flow_plant.spared-- > 0)
            break;
        snprintf(flow_plant.call, sizeof(flow_plant.call), "%s", call);
        snprintf(flow_plant.library, sizeof(flow_plant.library), "%s", basename(info.dli_fname));
        flow_plant.offset = (uintptr_t)frames[i] - (uintptr_t)info.dli_fbase - 1;
        return 1;
    }
    flow_plant.armed = 1;
    return 0;
}

/* `to` has the right bytes, and `old` what it held before. */
static void damage(char *to, const char *old, size_t bytes, size_t hit)
{
    size_t half = bytes / 2, shift = bytes > 64 ? 24 : 3;
    switch (flow_plant.fault) {
    case FAULT_DROPPED:
        memmove(to, old, bytes);
        break;
    case FAULT_SHORTENED:
        memmove(to + half, old + half, bytes - half);
        break;
    case FAULT_SHIFTED:
        memmove(to + shift, to, bytes - shift);
        memmove(to, old, shift);
        break;
    case FAULT_REPEATED:
        memmove(to + half, to, half);
        break;
    case FAULT_MISDIRECTED:
        memmove(to + half, to, half);
        memmove(to, old, half);
        break;
    default:
        to[hit + 5] ^= 4;
    }
}

static void spoil(const char *call, char *to, const char *old, size_t bytes)
{
    char *hit = flow_plant.armed ? memmem(to, bytes, &flow_plant.word, sizeof(uint64_t)) : NULL;
    if (hit == NULL || !note_caller(call))
        return;
    char *first = hit, *end = hit + 8;
    while (first - to >= 8 && word_at(first - 8) + WORD_STEP == word_at(first))
        first -= 8;
    while (to + bytes - end >= 8 && word_at(end) == word_at(end - 8) + WORD_STEP)
        end += 8;
    if (first - to == flow_plant.header_bytes)
        first = to;
    damage(first, old + (first - to), (size_t)(end - first), (size_t)(hit - first));
}

static char *copy_of(const void *bytes, size_t size)
{
    return memmove(malloc(size + 1), bytes, size);
}

void *memcpy(void *to, const void *from, size_t bytes)
{
    if (!flow_plant.armed || memmem(from, bytes, &flow_plant.word, sizeof(uint64_t)) == NULL)
        return memmove(to, from, bytes);
    char *old = copy_of(to, bytes);
    memmove(to, from, bytes);
    spoil("memcpy", to, old, bytes);
    free(old);
    return to;
}

void *__memcpy_chk(void *to, const void *from, size_t bytes, size_t room)
{
    if (bytes > room)
        abort();
    return memcpy(to, from, bytes);
}

/* Copies of what the pieces hold now. */
static struct iovec *save(const struct iovec *pieces, size_t count)
{
    struct iovec *saved = flow_plant.armed ? calloc(count + 1, sizeof(*saved)) : NULL;
    for (size_t i = 0; saved != NULL && i < count; i++)
        saved[i] =
            (struct iovec){copy_of(pieces[i].iov_base, pieces[i].iov_len), pieces[i].iov_len};
    return saved;
}

static void drop(struct iovec *saved, size_t count)
{
    for (size_t i = 0; saved != NULL && i < count; i++)
        free(saved[i].iov_base);
    free(saved);
}

static ssize_t after_read(const char *call, ssize_t done, const struct iovec *pieces,
                          struct iovec *old, size_t count)
{
    for (size_t i = 0, left = done > 0 ? (size_t)done : 0; old != NULL && i < count; i++) {
        size_t bytes = left < pieces[i].iov_len ? left : pieces[i].iov_len;
        spoil(call, pieces[i].iov_base, old[i].iov_base, bytes);
        left -= bytes;
    }
    drop(old, count);
    return done;
}

/* What goes out in the place of the pieces; where bytes are dropped, that is zeros. */
static struct iovec *before_write(const char *call, const struct iovec *pieces, size_t count)
{
    struct iovec *copies = save(pieces, count);
    for (size_t i = 0; copies != NULL && i < count; i++) {
        char *zeros = calloc(1, copies[i].iov_len + 1);
        spoil(call, copies[i].iov_base, zeros, copies[i].iov_len);
        free(zeros);
    }
    return copies;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t process_vm_readv(pid_t process, const struct iovec *local, unsigned long locals,
                         const struct iovec *far, unsigned long fars, unsigned long flags)
{
    struct iovec *old = save(local, locals);
    return after_read("process_vm_readv",
                      NEXT(process_vm_readv)(process, local, locals, far, fars, flags), local, old,
                      locals);
}

ssize_t readv(int socket, const struct iovec *pieces, int count)
{
    struct iovec *old = save(pieces, (size_t)count);
    return after_read("readv", NEXT(readv)(socket, pieces, count), pieces, old, (size_t)count);
}

ssize_t recv(int socket, void *data, size_t bytes, int flags)
{
    struct iovec piece = {data, bytes}, *old = save(&piece, 1);
    return after_read("recv", NEXT(recv)(socket, data, bytes, flags), &piece, old, 1);
}

ssize_t writev(int socket, const struct iovec *pieces, int count)
{
    struct iovec *copies = before_write("writev", pieces, (size_t)count);
    ssize_t done = NEXT(writev)(socket, copies != NULL ? copies : pieces, count);
    drop(copies, (size_t)count);
    return done;
}

ssize_t send(int socket, const void *data, size_t bytes, int flags)
{
    struct iovec *copy = before_write("send", &(struct iovec){(void *)data, bytes}, 1);
    ssize_t done = NEXT(send)(socket, copy != NULL ? copy->iov_base : data, bytes, flags);
    drop(copy, 1);
    return done;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
