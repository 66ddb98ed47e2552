# Records the runs that the tests of the writers read.
# shellcheck disable=SC2154,SC2034 # bats sets status; the tests use what is set here

load ../lib/common

TROUBLES=tests/report/programs/troubles.c

# Usage: record_in DIRECTORY LIST PROGRAM [ARGUMENT...]. A job of one rank, however it ends.
record_in() {
    job "$STRATA" run --out="$1" --with "$2" -- "$MPIRUN" -n 1 "${@:3}"
}

# Usage: start_hang PROGRAM [ARGUMENT...]. Two ranks that record in ./run, until ./err has their report.
start_hang() {
    napping
    timeout -k 5 120 "$STRATA" run --out run --set hang.after=500ms -- "$MPIRUN" -n 2 "$@" \
        </dev/null >out 2>err 3>&- &
    running=$!
    until_true grep -qs '^More: ' err
}

# The text is UTF-8, with no control character but newlines and no mark that reorders it.
assert_text() {
    /usr/bin/python3 -c '
import sys, unicodedata
for c in sys.stdin.buffer.read().decode().replace("\r\n", "\n"):
    assert c == "\n" or unicodedata.category(c) not in ("Cc", "Cf", "Zl", "Zp"), ascii(c)' <<<"$1"
}

# Usage: csv_rows FILE COLUMN... Prints those columns of each row as JSON, as a strict reader sees them.
csv_rows() {
    /usr/bin/python3 -X utf8 -c '
import csv, json, sys
rows = list(csv.reader(open(sys.argv[1], newline="", encoding="utf-8"), strict=True))
assert len({len(row) for row in rows}) == 1, "rows of different lengths"
for row in rows[1:]:
    print(json.dumps([row[rows[0].index(name)] for name in sys.argv[2:]], separators=",:", ensure_ascii=False))' "$@"
}
