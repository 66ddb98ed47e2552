# From an MPI's prototypes, writes a PMPI tool that adds the name of every call to counted.PID.
BEGIN {
    FS = "\t"
    print "#include \"modules/whole_mpi.h\"\n#include <stdio.h>\n#include <unistd.h>"
    print "static void note(const char *call) { static FILE *file; char name[32];"
    print "  if (!file) { sprintf(name, \"counted.%d\", (int)getpid()); file = fopen(name, \"w\"); }"
    print "  fprintf(file, \"%s\\n\", call); }"
}

$1 != "MPI_Pcontrol" {
    declared = passed = ""
    for (i = 3; i <= NF; i++) {
        parameter = $i
        sub(/@/, "a" i, parameter)
        declared = declared (i > 3 ? ", " : "") parameter
        passed = passed (i > 3 ? ", a" : "a") i
    }
    printf "%s (%s)(%s) { note(\"%s\"); return (P%s)(%s); }\n", $2, $1, declared, $1, $1, passed
}
