# What the tests need when Strata is built for a sanitizer; see tests/build.mk.
# shellcheck disable=SC2034 # the tests use what is set here

# SANITIZER is asan, tsan or empty. RUNTIME is what a program needs to link Strata's objects in.
SANITIZER=${BUILD##*/}
RUNTIME=('-Wl,--no-as-needed' "$BUILD/obj/libsanitizer-options.so")
case $SANITIZER in
asan) RUNTIME+=(-lasan -lubsan) ;;
tsan)
    RUNTIME+=(-ltsan)
    export UCX_MEM_EVENTS=no # UCX's hooks crash in a thread that ThreadSanitizer has finished with
    ;;
*) SANITIZER='' RUNTIME=() ;;
esac
[ -z "$SANITIZER" ] || JOB_SECONDS=${JOB_SECONDS:-360}

name_reports() {
    [ -n "$SANITIZER" ] || return 0
    local file=${BATS_TEST_FILENAME#"$ROOT"/tests/} path
    path="log_path='$BUILD/reports/$MPI-${file//\//-}-${BATS_TEST_NAME:5:40}'"
    export ASAN_OPTIONS=$path UBSAN_OPTIONS=$path TSAN_OPTIONS=$path
}

# For a program that has the MPI overrun its buffers on purpose. Calls of memcpy then go unchecked.
overrunning() {
    [ -z "$SANITIZER" ] || ASAN_OPTIONS+=:replace_intrin=0
}

# Usage: unsanitized REASON. For a test that has no meaning under a sanitizer.
unsanitized() {
    [ -z "$SANITIZER" ] || skip "$1"
}
