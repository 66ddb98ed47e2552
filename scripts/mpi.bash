# Finds one MPI's commands and sets it up for small runs on this machine. For the tests, the
# benchmarks and the demo.

# Usage: with_runpath BUILD WRAPPER. Prints a stand-in for a wrapper whose programs would not find their library.
with_runpath() {
    local path
    path=$(realpath "$1")/obj/wrappers$2
    if [ ! -e "$path" ]; then
        mkdir -p "${path%/*}"
        # shellcheck disable=SC2016 # for the stand-in
        printf '#!/bin/bash\n[[ " $* " == *" -"[cES]" "* ]] || set -- "$@" %q\nexec %q "$@"\n' \
            "-Wl,-rpath,${MPILIB%/*}" "$2" >"$path.$BASHPID"
        chmod +x "$path.$BASHPID"
        mv "$path.$BASHPID" "$path"
    fi
    echo "$path"
}

# Usage: use_mpi BUILD FAMILY. Sets MPI, MPILIB, MPICC, MPICXX, MPIFC and MPIRUN.
# shellcheck disable=SC2034 # the caller uses them
use_mpi() {
    local folder name
    MPI=$2
    MPICC=$(sed -n "s/^MPICC_$MPI=//p" "$1/found.mk")
    MPILIB=$(sed -n "s/^MPILIB_$MPI=//p" "$1/found.mk")
    [ -n "$MPICC" ] || return 1
    folder=$(dirname "$MPICC")
    name=$(basename "$MPICC")
    MPICXX=$folder/${name/mpicc/mpicxx}
    MPIFC=$folder/${name/mpicc/mpif90}
    MPIRUN=$folder/${name/mpicc/mpirun}
    if [[ $MPILIB != /lib* && $MPILIB != /usr/lib* && $("$MPICC" -show) != *rpath* ]]; then
        MPICC=$(with_runpath "$1" "$MPICC") MPICXX=$(with_runpath "$1" "$MPICXX") MPIFC=$(with_runpath "$1" "$MPIFC")
    fi

    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp OMPI_MCA_osc='^ucx'
    export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
    export UCX_TLS=self,sm HYDRA_IFACE=lo
    export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
}

# Usage: links_mpi BINARY. Whether it loads the very library of the MPI in use; versions share names.
links_mpi() {
    local library
    while read -r _ _ library _; do
        [ ! "$library" -ef "$MPILIB" ] || return 0
    done < <(ldd "$1" 2>/dev/null)
    return 1
}
