/* The program for a point-to-point message. */
#include "tool/reproduce/reproduce.h"

#include <string.h>

#define SEND "send.base, send.count, send.type, receiver, tag"
#define RECEIVE "receive.base, receive.count, receive.type"
#define NOTHING "NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0"

/* The ready mode, partitions and the replacing forms need more than two calls, and become plain. */
static void write_send(const script_t *script)
{
    form_t form;
    const char *stem = script_stem(script, script->send_call, &form);
    bool to_self = script->sender == script->receiver;
    const char *mode = strcmp(stem, "ssend") == 0 ? "s" : strcmp(stem, "bsend") == 0 ? "b" : "";
    const char *name = mode[0] == 's' ? "MPI_Ssend" : mode[0] == 'b' ? "MPI_Bsend" : "MPI_Send";
    if (mode[0] == 'b')
        fputs("        int room = (int)BYTES + MPI_BSEND_OVERHEAD + 1024;\n"
              "        MPI_Buffer_attach(malloc((size_t)room), room);\n",
              script->out);
    if (form == FORM_PERSISTENT)
        fprintf(script->out,
                "        %s_init(" SEND ", comm, &sending);\n        MPI_Start(&sending);\n", name);
    else if (form == FORM_NONBLOCKING || to_self)
        fprintf(script->out, "        MPI_I%ssend(" SEND ", comm, &sending);\n", mode);
    else if (strncmp(stem, "sendrecv", 8) == 0)
        fputs("        MPI_Sendrecv(" SEND ",\n                     " NOTHING
              ", comm, MPI_STATUS_IGNORE);\n",
              script->out);
    else
        fprintf(script->out, "        %s(" SEND ", comm);\n", name);
}

static const char *receive_statements(const script_t *script)
{
    form_t form;
    const char *stem = script_stem(script, script->receive_call, &form);
    if (strcmp(stem, "mrecv") == 0)
        return "MPI_Message message;\n"
               "        MPI_Mprobe(sender, tag, comm, &message, MPI_STATUS_IGNORE);\n"
               "        MPI_Mrecv(" RECEIVE ", &message, MPI_STATUS_IGNORE);";
    if (form == FORM_PERSISTENT)
        return "MPI_Recv_init(" RECEIVE ", sender, tag, comm, &receiving);\n"
               "        MPI_Start(&receiving);";
    if (form == FORM_NONBLOCKING)
        return "MPI_Irecv(" RECEIVE ", sender, tag, comm, &receiving);";
    if (strncmp(stem, "sendrecv", 8) == 0)
        return "MPI_Sendrecv(" NOTHING ",\n                     " RECEIVE
               ", sender, tag, comm, MPI_STATUS_IGNORE);";
    return "MPI_Recv(" RECEIVE ", sender, tag, comm, MPI_STATUS_IGNORE);";
}

const char *message_write(const script_t *script)
{
    const char *problem = buffers_write(script);
    if (problem != NULL)
        return problem;
    json_int_t tag = json_integer_value(json_object_get(script->recipe, "tag"));
    fprintf(script->out,
            "    /* A smaller job uses its first and last rank. */\n"
            "    int sender = size == RANKS ? %d : 0, receiver = size == RANKS ? %d : size - 1, "
            "tag = %d;\n"
            "    MPI_Request sending = MPI_REQUEST_NULL, receiving = MPI_REQUEST_NULL;\n"
            "    allocate(&send, 1, 0);\n"
            "    allocate(&receive, 1, FILLER);\n"
            "    if (rank == sender) {\n"
            "        pass(&send, 0, 0, sender, 0);\n",
            script->sender, script->receiver, tag >= 0 && tag <= INT32_MAX ? (int)tag : 0);
    write_send(script);
    fprintf(script->out,
            "    }\n"
            "    if (rank == receiver) {\n"
            "        %s\n"
            "    }\n"
            "    MPI_Wait(&receiving, MPI_STATUS_IGNORE);\n"
            "    MPI_Wait(&sending, MPI_STATUS_IGNORE);\n"
            "    if (rank == receiver)\n"
            "        pass(&receive, 0, 1, sender, 0);\n"
            "    return count_wrong(&receive);\n"
            "}\n\n",
            receive_statements(script));
    return NULL;
}
