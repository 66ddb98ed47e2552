# Writes a wrapper for every function that the core does not take through all stacks by itself. The
# types of its parameters say what selects the stack, and which handles are created or released.
# Usage: awk -f ../signature.awk -f wrappers.awk PROTOTYPES

function call(route) {
    return "((__typeof__(P" $1 ") *)" route "[function_ids[" number "]])(" ARGUMENTS ")"
}

# The place of the first parameter of this type, or -1.
function first(type,    i) {
    for (i = 0; i < ARITY; i++)
        if (TYPE_OF[i] == type)
            return i
    return -1
}

function either(a, b) {
    return a >= 0 ? a : b
}

# Sets KEY, a handle whose choice may be in the cache, and CHOICE, which finds it in any case.
function select_by_value(    comm, last, object) {
    KEY = ""
    CHOICE = "CHOICE_NONE"
    comm = first("MPI_Comm")
    last = signature_last("MPI_Comm")
    object = either(first("MPI_Win"), first("MPI_File"))
    if (signature_converts()) {
        return
    } else if ($1 == "MPI_Intercomm_create") {
        CHOICE = "choice_of_bridge(a0, a1, a2)"
    } else if (comm != last) {
        CHOICE = "choice_of_pair(a" comm ", a" last ")"
    } else if (comm >= 0) {
        KEY = "HANDLE(a" comm ")"
        CHOICE = "choice_of_comm(a" comm ")"
    } else if (object >= 0) {
        KEY = "HANDLE(a" object ")"
        CHOICE = "choice_of_object(" KEY ")"
    }
}

function traits(    polled) {
    polled = $1 ~ /_(File|Grequest)_/ ? "TRAIT_POLLED" : "0"
    return polled ($1 ~ /_init(_c)?$/ ? " | TRAIT_IDLE | TRAIT_FRAGILE" : "")
}

# What follows the call, for the handles that it has created or renamed.
function consequences(    text, i, a) {
    for (i = 0; i < ARITY; i++) {
        a = "a" i
        if (TYPE_OF[i] == "MPI_Request*")
            text = text "\n  request_created(error, " a ", route, " traits() ");"
        else if (TYPE_OF[i] == "MPI_Message*" && $1 ~ /probe/)
            text = text " message_created(error == MPI_SUCCESS" \
                (TYPE_OF[i - 1] == "int*" ? " && a" i - 1 " && *a" i - 1 : "") ", " a ", route);"
        else if (TYPE_OF[i] == "MPI_Comm*")
            text = text " if (error == MPI_SUCCESS && " a ") choices_forget(HANDLE(*" a "));"
        else if (TYPE_OF[i] ~ /^MPI_(Win|File)\*$/)
            text = text " if (error == MPI_SUCCESS && " a ")" \
                " choices_object_created(HANDLE(*" a "), choice);"
    }
    return $1 == "MPI_Comm_set_name" ? " choices_forget(HANDLE(a0));" : text
}

function around(before, route, after) {
    signature_wrapper()
    printf "{ %s\n  route_t route = %s; int error = %s;\n %s\n  return error; }\n",
        before, route, call("route"), after
}

function forward(route) {
    signature_wrapper()
    print "{ return " call(route) "; }"
}

# With one tail call and no branch, the compiler leaves the arguments on the stack where they are.
function cached() {
    printf "static STRATA_COLD %s miss_%s(%s)\n{ return %s; }\n",
        $2, $1, PARAMETERS, call("route_of(" CHOICE ")")
    misses = misses "    [" number "] = (strata_function_t)miss_" $1 ",\n"
    forward("route_cached(" KEY ")")
}

function frees(    object) {
    object = TYPE_OF[0] != "MPI_Comm*"
    around("handle_t handle = a0 ? HANDLE(*a0) : 0;\n  choice_t choice = " \
           (object ? "choice_of_object(handle);" : \
                     "a0 && !rule.by_value_only ? choice_of_comm(*a0) : CHOICE_NONE;") \
           (object ? " entry_t *entry = choices_object_freeing(handle);" : ""),
           "route_of(choice)",
           object ? "choices_object_freed(handle, entry, error == MPI_SUCCESS);" : \
                    "choices_forget(handle);")
}

function batch(    name, rest) {
    name = substr($1, 5)
    rest = substr(ARGUMENTS, length("a0, a1") + 1)
    signature_wrapper()
    print "{ batch_t batch; batch_claim(&batch, a0, (MPI_Request *)a1);" \
        (name == "Startall" ? " batch_starting(&batch);" : "")
    printf "  int error = %s%s;\n  batch_settle(&batch); return error; }\n",
        name ~ /^(Startall|(Wait|Test)(all|any|some))$/ ? "batch.mixed ? mixed_" name "(&batch" rest ") : " : "",
        call("batch.route")
}

function wrapper(    after, place) {
    select_by_value()
    after = consequences()
    if (TYPE_OF[0] == "int" && ARITY > 1 && TYPE_OF[1] == "MPI_Request*")
        batch()
    else if ($1 == "MPI_Cancel")
        forward("(a0 ? request_route(*a0, a0) : route_of(CHOICE_NONE))")
    else if (TYPE_OF[0] == "MPI_Request*" && $1 != "MPI_Buffer_iflush") # which creates one
        around("entry_t *entry = request_claim(a0);" ($1 ~ /_Start/ ? " request_starting(entry);" : ""),
               "route_of_entry(entry)", "request_settle(entry, a0);")
    else if (ARITY == 1 && $1 ~ /_(free|disconnect|close)$/ && TYPE_OF[0] ~ /^MPI_(Comm|Win|File)\*$/)
        frees()
    else if ((place = first("MPI_Message*")) >= 0 && $1 !~ /probe/)
        around("entry_t *entry = message_claim(a" place ");", "route_of_entry(entry)",
               "message_settle(entry, a" place ");" after)
    else if ((place = first("MPI_Request")) >= 0 && !signature_converts())
        forward("request_route(a" place ", NULL)")
    else if (after != "" && $2 == "int")
        around("choice_t choice = " CHOICE ";", "route_of(choice)", after)
    else if (KEY != "")
        cached()
    else
        forward("route_of(" CHOICE ")")
}

BEGIN { signature_begin("switch", "modules/switch/batch.h") }

$1 !~ /^MPI_(Init|Init_thread|Finalize|Session_init|Session_finalize|Pcontrol)$/ {
    TYPE_OF[0] = ""
    signature_read()
    number = signature_number($1)
    wrapper()
}

END {
    signature_print_names("long", "function_ids")
    printf "const strata_function_t function_misses[%d] = {\n%s};\n", number + 1, misses
}
