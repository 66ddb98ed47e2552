/* A switch as PnMPI's users write them. An MPI_Send's tag says where the call goes:
 *   0 onward, by a negative handle    100 + H  XMPI_Send_NewStack(H)
 *   200 + H  ChangeStack(H), then XMPI_Send    300 + H  ChangeStack(H), then MPI_Send
 * The last two need -DMOVING. The argument `order` says when the stacks `a` and `b` initialise. */
#include <pnmpimod.h>
#include <stddef.h>

#ifdef UNPATCHED
#define INTO(function) P##function##_NewStack
#else
#define INTO(function) X##function##_NewStack
#endif

/* Each character of `order` is a stack's name, or else means the rest of this stack. */
static int visit(int (*into)(PNMPI_modHandle_t))
{
    int result = MPI_SUCCESS;
    for (const char *turn = PNMPI_Service_GetArgumentSelf("order"); *turn != '\0'; turn++) {
        PNMPI_modHandle_t stack = PNMPI_MODHANDLE_NULL;
        PNMPI_Service_GetStackByName((char[]){*turn, '\0'}, &stack);
        result |= into(stack);
    }
    return result;
}

static int init(PNMPI_modHandle_t stack)
{
#ifdef MOVING
    PNMPI_modHandle_t self;
    PNMPI_Service_GetModuleSelf(&self);
    PNMPI_Service_ChangeStack(stack >= 0 ? stack - 1 : self);
    int result = XMPI_Init(NULL, NULL);
    PNMPI_Service_ChangeStack(self);
    return result;
#else
    return INTO(MPI_Init)(stack, NULL, NULL);
#endif
}

int MPI_Init(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    return visit(init);
}

int MPI_Finalize(void)
{
    return visit(INTO(MPI_Finalize));
}

int MPI_Send(PNMPI_CONST void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
#ifdef MOVING
    /* Through a pointer, or the compiler would take MPI_Send for a plain recursion. */
    __typeof__(MPI_Send) *volatile again = MPI_Send;
    if (tag >= 200 && PNMPI_Service_ChangeStack(tag % 100) != PNMPI_SUCCESS)
        return XMPI_Barrier(comm);
    if (tag >= 200)
        return (tag >= 300 ? again : XMPI_Send)(data, n, type, to, 0, comm);
#endif
    return INTO(MPI_Send)(tag - 100, data, n, type, to, 0, comm);
}
