/* The table of rules, and the further checks of datatypes, packing and files. */
#include "rules.h"

#include <inttypes.h>

static bool order_check(const strata_call_t *call, strata_argument_t order)
{
    return order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN ||
           refuse(call, "constant",
                  "the order is %" PRId64 ", not MPI_ORDER_C or MPI_ORDER_FORTRAN", order);
}

static bool further_subarray(const strata_call_t *call)
{
    if (call->arguments[0] == 0)
        return refuse(call, "count", "an array needs at least one dimension");
    for (int64_t i = 0; i < call->arguments[0]; i++) {
        int64_t size = argument_item(call, 1, i), part = argument_item(call, 2, i);
        int64_t start = argument_item(call, 3, i);
        if (part > size || start > size - part)
            return refuse(call, "subarray",
                          "dimension %" PRId64 " has %" PRId64 " elements, too few for %" PRId64
                          " from index %" PRId64,
                          i, size, part, start);
    }
    return order_check(call, call->arguments[4]);
}

static bool further_darray(const strata_call_t *call)
{
    int64_t processes = 1;
    for (int64_t i = 0; i < call->arguments[2] && processes <= INT32_MAX; i++) {
        int64_t way = argument_item(call, 4, i), block = argument_item(call, 5, i);
        int64_t across = argument_item(call, 6, i);
        if (way != MPI_DISTRIBUTE_BLOCK && way != MPI_DISTRIBUTE_CYCLIC &&
            way != MPI_DISTRIBUTE_NONE)
            return refuse(call, "constant", "distribution %" PRId64 " is no MPI_DISTRIBUTE_ value",
                          i);
        if (way != MPI_DISTRIBUTE_NONE && block != MPI_DISTRIBUTE_DFLT_DARG &&
            (block <= 0 ||
             (way == MPI_DISTRIBUTE_BLOCK && block * across < argument_item(call, 3, i))))
            return refuse(call, "darray", "blocks of %" PRId64 " do not cover dimension %" PRId64,
                          block, i);
        processes *= across;
    }
    if (processes != call->arguments[0])
        return refuse(call, "darray",
                      "the grid has %" PRId64 " processes, but the size is %" PRId64, processes,
                      call->arguments[0]);
    return rank_check(call, "rank", call->arguments[1], (int)call->arguments[0]) &&
           order_check(call, call->arguments[7]);
}

/* `data` is the index of a buffer, which its count and its datatype follow. */
static bool packing_check(const strata_call_t *call, int data, int packed, int position)
{
    const strata_type_t *type = check.datatypes->find(ARGUMENT(call, data + 2, MPI_Datatype));
    int64_t count = call->arguments[data + 1], room = call->arguments[packed + 1], bytes = 0;
    int64_t at = argument_item(call, position, 0);
    if (at < 0)
        return refuse(call, "count", "the position is %" PRId64, at);
    if (type == NULL || __builtin_mul_overflow(count, type->size, &bytes) || bytes == 0)
        return true;
    if (!memory_check(call, ARGUMENT(call, data, void *),
                      (uintptr_t)call->arguments[data] + (uintptr_t)type->true_lb, "buffer") ||
        !memory_check(call, ARGUMENT(call, packed, void *), (uintptr_t)call->arguments[packed],
                      "packed buffer"))
        return false;
    if (bytes > room - at)
        fault_report(&(fault_t){.kind = "buffer-overrun",
                                .severity = STRATA_ERROR,
                                .key = "packing",
                                .place = place_of_call(call)},
                     "%s: %" PRId64 " bytes at position %" PRId64
                     " do not fit a packed buffer of %" PRId64,
                     call->function->name, bytes, at, room);
    return true;
}

static bool further_pack(const strata_call_t *call)
{
    return packing_check(call, 0, 3, 5);
}

static bool further_unpack(const strata_call_t *call)
{
    return packing_check(call, 3, 0, 2);
}

static bool further_reduce_local(const strata_call_t *call)
{
    const strata_type_t *type = check.datatypes->find(ARGUMENT(call, 3, MPI_Datatype));
    if (type == NULL || !operator_check(call, ARGUMENT(call, 4, MPI_Op), type))
        return false;
    if (call->arguments[2] == 0 || type->size == 0)
        return true;
    for (int i = 0; i < 2; i++) {
        if (ARGUMENT(call, i, void *) == MPI_IN_PLACE)
            return refuse(call, "in-place", "MPI_IN_PLACE is not allowed here");
        if (!memory_check(call, ARGUMENT(call, i, void *),
                          (uintptr_t)call->arguments[i] + (uintptr_t)type->true_lb, "buffer"))
            return false;
    }
    return call->arguments[0] != call->arguments[1] ||
           refuse(call, "alias", "both buffers are the same");
}

static bool further_split(const strata_call_t *call)
{
    return call->arguments[1] >= 0 || call->arguments[1] == MPI_UNDEFINED ||
           refuse(call, "constant",
                  "the colour is %" PRId64 ", neither MPI_UNDEFINED nor 0 or more",
                  call->arguments[1]);
}

static bool further_status(const strata_call_t *call)
{
    return ARGUMENT(call, 0, MPI_Status *) != MPI_STATUS_IGNORE ||
           refuse(call, "null-pointer", "the status is MPI_STATUS_IGNORE");
}

static bool further_file_open(const strata_call_t *call)
{
    int mode = (int)call->arguments[2];
    int access = mode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR);
    if (__builtin_popcount((unsigned)access) != 1)
        return refuse(call, "constant",
                      "the mode needs exactly one of MPI_MODE_RDONLY, _WRONLY and _RDWR");
    if (access == MPI_MODE_RDONLY && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)))
        return refuse(call, "constant", "MPI_MODE_RDONLY excludes MPI_MODE_CREATE and _EXCL");
    return access != MPI_MODE_RDWR || !(mode & MPI_MODE_SEQUENTIAL) ||
           refuse(call, "constant", "MPI_MODE_RDWR excludes MPI_MODE_SEQUENTIAL");
}

static bool further_init_thread(const strata_call_t *call)
{
    strata_argument_t level = call->arguments[2];
    return level == MPI_THREAD_SINGLE || level == MPI_THREAD_FUNNELED ||
           level == MPI_THREAD_SERIALIZED || level == MPI_THREAD_MULTIPLE ||
           refuse(call, "constant", "%" PRId64 " is no thread level", level);
}

static bool further_win_create(const strata_call_t *call)
{
    return call->arguments[1] == 0 || memory_check(call, ARGUMENT(call, 0, void *),
                                                   (uintptr_t)call->arguments[0], "window's base");
}

static const rule_t rules[] = {
    {"Init", "--", NULL},
    {"Init_thread", "--.!", further_init_thread},
    {"Abort", "-", NULL},
    {"Alloc_mem", "n.!", NULL},
    {"Buffer_attach", ".n", NULL},
    {"Buffer_detach", "!!", NULL},
    {"Get_processor_name Get_library_version", "!", NULL},
    {"Error_class", ".!", NULL},
    {"Error_string", ".!!", NULL},
    {"Get_count Get_elements Get_elements_x", "!", further_status},
    {"Test_cancelled Status_set_cancelled Status_set_elements*", "!", further_status},
    {"Op_create", "!", NULL},
    {"Reduce_local", "..nm", further_reduce_local},
    {"Pack", ".nm.n!", further_pack},
    {"Unpack", ".n!.nm", further_unpack},
    {"Pack_size", "n..!", NULL},
    {"Pack_external", "!.nm.n!", NULL},
    {"Unpack_external", "!.n!.nm", NULL},
    {"Pack_external_size", "!n.!", NULL},

    {"Type_commit", "h", NULL},
    {"Type_contiguous", "n", NULL},
    {"Type_vector Type_hvector Type_create_hvector", "nn", NULL},
    {"Type_indexed Type_hindexed Type_create_hindexed", "lNA", NULL},
    {"Type_create_indexed_block Type_create_hindexed_block", "lnA", NULL},
    {"Type_struct Type_create_struct", "lNAT", NULL},
    {"Type_create_subarray", "lPNN", further_subarray},
    {"Type_create_darray", "pnlNAAP", further_darray},
    {"Type_get_contents", ".nnn", NULL},
    {"Type_get_name Comm_get_name Win_get_name", "-!!", NULL},
    {"Type_set_name Comm_set_name Win_set_name", ".!", NULL},
    {"Type_get_attr Comm_get_attr Win_get_attr Attr_get", ".k!!", NULL},
    {"Type_set_attr Comm_set_attr Win_set_attr Attr_put", ".k", NULL},
    {"Type_delete_attr Comm_delete_attr Win_delete_attr Attr_delete", ".k", NULL},
    {"Info_set", ".!!", NULL},
    {"Info_delete Info_get Info_get_string Info_get_valuelen", ".!", NULL},
    {"Type_get_value_index", "--", NULL},

    {"Group_incl Group_excl", ".lA", further_group_ranks},
    {"Group_range_incl Group_range_excl", ".lA", further_group_ranges},
    {"Group_translate_ranks", ".lA.A", further_group_translate},
    {"Comm_create", "", further_comm_create},
    {"Comm_create_group", "i.t", further_comm_create},
    {"Comm_split", "", further_split},
    {"Comm_remote_size Comm_remote_group Intercomm_merge", "e", NULL},
    {"Intercomm_create", "ir-", further_intercomm_create},
    {"Comm_accept Comm_connect", "--ri", NULL},
    {"Comm_spawn", "----ri", NULL},
    {"Comm_spawn_multiple", "-----ri", NULL},

    {"Dims_create", "plN", further_dims_create},
    {"Cart_create", "ilPA", further_cart_create},
    {"Cart_map", "ilPA!", further_cart_create},
    {"Cart_coords", "crlA", NULL},
    {"Cart_get", "clAAA", NULL},
    {"Cart_rank", "c-", further_cart_rank},
    {"Cart_shift", "c..!!", further_cart_shift},
    {"Cart_sub", "c-", NULL},
    {"Cartdim_get", "c", NULL},
    {"Graph_create Graph_map", "ilN", further_graph_create},
    {"Graph_get Graphdims_get", "g", NULL},
    {"Graph_neighbors", "grlA", NULL},
    {"Graph_neighbors_count", "gr!", NULL},
    {"Dist_graph_create", "ilRN", further_dist_graph_create},
    {"Dist_graph_create_adjacent", "ilA-lA-", further_dist_graph_create},
    {"Dist_graph_neighbors Dist_graph_neighbors_count", "d", NULL},

    {"Win_create", ".np.i", further_win_create},
    {"Win_allocate Win_allocate_shared", "np.i!", NULL},
    {"Win_create_dynamic", ".i", NULL},
    {"Win_start Win_post", "", further_window_group},
    {"Win_attach", "..n", NULL},

    {"File_open", "i!", further_file_open},
    {"File_set_size File_preallocate", ".n", NULL},
    {"File_set_view", "....!", NULL},
};

const rule_t *rule_for(const strata_signature_t *function)
{
    for (const rule_t *rule = rules; rule < rules + sizeof(rules) / sizeof(*rules); rule++)
        if (function_is_among(function, rule->names))
            return strlen(rule->demands) <= strlen(function->parameters) ? rule : NULL;
    return NULL;
}
