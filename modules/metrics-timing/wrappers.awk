# Writes a wrapper for every function that times its calls.
# Usage: awk -f ../signature.awk -f wrappers.awk PROTOTYPES

BEGIN {
    signature_begin("metrics-timing", "modules/metrics-timing/timing.h")
    signature_number("MPI_Pcontrol")
}

$1 !~ /^MPI_(Finalize|Pcontrol)$/ {
    signature_read()
    signature_wrapper()
    print "{ timing_t begun = timing_begin(); " $2 " result = (P" $1 ")(" ARGUMENTS ");"
    print "  timing_end(" signature_number($1) ", begun); return result; }"
}

END { signature_print_names("_Atomic uint64_t", "function_totals") }
