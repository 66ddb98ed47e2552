# Writes a wrapper for every function that takes a communicator by value, which puts the virtual
# world in the place of MPI_COMM_WORLD. What frees or converts a handle keeps the real one, so the
# library refuses to free the world, and Fortran's is the constant that it knows.
# Usage: awk -f ../signature.awk -f wrappers.awk PROTOTYPES

function call(arguments) {
    return "(P" $1 ")(" arguments ")"
}

function translated(    i, text) {
    for (i = 0; i < ARITY; i++)
        text = text (i ? ", " : "") (TYPE_OF[i] == "MPI_Comm" ? "virtual_comm(a" i ")" : "a" i)
    return text
}

function forward(arguments) {
    signature_wrapper()
    print "{ return " call(arguments) "; }"
}

function on_success(arguments, statement) {
    signature_wrapper()
    print "{ int error = " call(arguments) ";\n  if (error == MPI_SUCCESS) { " statement " }"
    print "  return error; }"
}

function disguised(a) {
    return "(__typeof__(" a "))callback_disguise((strata_function_t)" a ")"
}

BEGIN { signature_begin("virtual", "modules/virtual/virtual.h") }

{
    signature_read()
    created = signature_last("MPI_Comm*")
    if ($1 ~ /^MPI_(Comm_create_keyval|Keyval_create)$/)
        forward(disguised("a0") ", " disguised("a1") ", a2, a3")
    else if (signature_last("MPI_Comm") < 0 || signature_converts() ||
             $1 ~ /^MPI_(Comm_get_errhandler|Errhandler_get)$/)
        next
    else if ($1 ~ /^MPI_(Comm_set_errhandler|Errhandler_set)$/)
        on_success(ARGUMENTS, "if (a0 == MPI_COMM_WORLD) error = errors_handler_set(a1);")
    else if ($1 ~ /^MPI_(Comm_get_attr|Attr_get)$/)
        on_success(translated(), "attributes_complete(" ARGUMENTS ");")
    else if ($1 ~ /^MPI_(Comm_delete_attr|Attr_delete)$/)
        forward("attributes_holder(a0, a1), a1")
    else if (created >= 0)
        on_success(translated(), "if (a" created ") errors_inherited(*a" created ");")
    else
        forward(translated())
}
