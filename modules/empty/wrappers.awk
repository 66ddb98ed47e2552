# Writes a wrapper for every function that does nothing but forward the call.
# Usage: awk -f ../signature.awk -f wrappers.awk PROTOTYPES

BEGIN { signature_begin("empty", "strata/module.h") }

$1 != "MPI_Pcontrol" {
    signature_read()
    signature_wrapper()
    print "{ return (P" $1 ")(" ARGUMENTS "); }"
}
