/* Buffers in flight and handles that are left over. For 1 rank. */
#include "mistakes.h"

enum {
    SIDE = 300,
    MANY = 40,
};

static int a[8], b[8], matrix[SIDE][SIDE], line[SIDE];
static MPI_Request r[SIDE + 1];

static void deliver(int count, int messages)
{
    for (int i = 0; i < messages; i++)
        MPI_Send(line, count, MPI_INT, 0, 0, SELF);
    MPI_Waitall(messages, r, MPI_STATUSES_IGNORE);
}

static void changes(void)
{
    MPI_Isend(a, 4, MPI_INT, 0, 0, SELF, r); /* error: changed */
    a[3]++;
    MPI_Recv(b, 4, MPI_INT, 0, 0, SELF, IGNORE);
    MPI_Wait(r, IGNORE); /* the wait */

    MPI_Datatype even;
    MPI_Type_vector(4, 1, 2, MPI_INT, &even);
    MPI_Type_commit(&even);
    MPI_Send_init(a, 1, even, 0, 0, SELF, r);
    MPI_Send_init(a, 1, even, 0, 0, SELF, r + 1); /* error: changed */
    MPI_Type_free(&even);
    for (int i = 0; i < 2; i++) {
        a[0]++;
        MPI_Start(r + i);
        a[5 + i]++;
        MPI_Recv(b, 4, MPI_INT, 0, 0, SELF, IGNORE);
        MPI_Wait(r + i, IGNORE);
        MPI_Request_free(r + i);
    }

    MPI_Iallreduce(MPI_IN_PLACE, a, 4, MPI_INT, MPI_SUM, SELF, r);
    MPI_Wait(r, IGNORE);
}

/* Libraries give all of these one handle, and the copies say nothing of which is which. */
static void copies(void)
{
    MPI_Request request;
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&matrix[0][i], 1, MPI_INT, 0, 0, SELF, r + MANY + i);
    for (int i = 0; i < MANY; i++) {
        MPI_Isend(&line[i], 1, MPI_INT, 0, 0, SELF, &request);
        r[i] = request;
    }
    for (int i = 0; i < MANY; i++) {
        MPI_Wait(&r[i * 7 % MANY], IGNORE);
        line[i * 7 % MANY]++;
    }
    MPI_Waitall(MANY, r + MANY, MPI_STATUSES_IGNORE);
}

static void overlaps(void)
{
    MPI_Irecv(a, 4, MPI_INT, 0, 0, SELF, r);         /* the first receive */
    MPI_Irecv(a + 3, 4, MPI_INT, 0, 0, SELF, r + 1); /* error: overlap */
    deliver(4, 2);
    MPI_Irecv(a, 4, MPI_INT, 0, 0, SELF, r);
    MPI_Irecv(a + 4, 4, MPI_INT, 0, 0, SELF, r + 1);
    MPI_Irecv(a, 4, MPI_INT, 0, 0, SELF, r + 2); /* warning: same-buffer */
    MPI_Bcast(a + 7, 1, MPI_INT, 0, SELF);       /* error: overlap */
    deliver(4, 3);

    MPI_Datatype column;
    MPI_Type_vector(SIDE, 1, SIDE, MPI_INT, &column);
    MPI_Type_commit(&column);
    for (int i = 0; i < SIDE; i++)
        MPI_Irecv(&matrix[0][i], 1, column, 0, 0, SELF, r + i);
    MPI_Irecv(matrix[7], SIDE, MPI_INT, 0, 0, SELF, r + SIDE); /* error: overlap */
    deliver(SIDE, SIDE + 1);
    MPI_Type_free(&column);
}

static void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
}

static int clean_up(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)context;
    MPI_Cancel(r + 5);
    MPI_Wait(r + 5, IGNORE);
    return MPI_Comm_free(value);
}

static void leaks(void)
{
    static MPI_Comm comm, librarys;
    MPI_Datatype type;
    MPI_Group group;
    MPI_Op op;
    for (int i = 0; i < 3; i++)
        MPI_Comm_dup(SELF, &comm);                   /* warning: communicator */
    MPI_Type_contiguous(2, MPI_INT, &type);          /* warning: datatype */
    MPI_Comm_group(WORLD, &group);                   /* warning: group */
    MPI_Op_create(combine, 1, &op);                  /* warning: operator */
    MPI_Send_init(a, 1, MPI_INT, 0, 0, SELF, r + 3); /* warning: request */

    MPI_Irecv(a, 1, MPI_INT, 0, 0, SELF, r);     /* warning: request */
    MPI_Irecv(a + 1, 1, MPI_INT, 0, 0, SELF, r); /* the overwriter */
    MPI_Irecv(b, 1, MPI_INT, 0, 0, SELF, r + 1); /* warning: freed-receive */
    MPI_Request_free(r + 1);
    MPI_Send(line, 1, MPI_INT, 0, 0, SELF);
    MPI_Isend(line, 1, MPI_INT, 0, 0, SELF, r + 1);
    MPI_Request_free(r + 1);
    deliver(1, 1);

    int key;
    MPI_Comm_dup(WORLD, &librarys);
    MPI_Irecv(b + 1, 1, MPI_INT, 0, 0, librarys, r + 5);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL);
    MPI_Comm_set_attr(SELF, key, &librarys);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    changes();
    copies();
    overlaps();
    leaks();
    MPI_Finalize();
    return 0;
}
