# Writes a wrapper for every function that counts its calls.
# Usage: awk -f ../signature.awk -f wrappers.awk PROTOTYPES

BEGIN {
    signature_begin("metrics-counter", "modules/metrics.h")
    signature_number("MPI_Pcontrol")
}

$1 !~ /^MPI_(Finalize|Pcontrol)$/ {
    signature_read()
    signature_wrapper()
    print "{ metrics_add(" signature_number($1) ", 1); return (P" $1 ")(" ARGUMENTS "); }"
}

END { signature_print_names("_Atomic uint64_t", "function_totals") }
