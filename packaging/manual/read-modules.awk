# Turns the output of `strata modules` into records (see `generate`). The indentation tells what a
# line is: a title, an entry, an option, or more of the last one's text.

function flush() {
    if (record != "")
        print record
    record = ""
}

function text_of(line) {
    sub(/^ +/, "", line)
    return line
}

BEGIN {
    print "section", "Description"
    print "text", "`strata run --with LIST` names modules and presets, and `--set MODULE.OPTION=VALUE` " \
        "sets an option. In a configuration file, `argument OPTION VALUE` follows the `module` line."
}

/^[^ ]/ {
    flush()
    title = substr($0, 1, length($0) - 1)
    note = match(title, / \(.*\)$/) ? substr(title, RSTART + 2, RLENGTH - 3) : ""
    sub(/ \(.*/, "", title)
    print "section", title
    if (note != "")
        print "text", toupper(substr(note, 1, 1)) substr(note, 2) "."
    next
}

match($0, /^  [^ ]+/) {
    flush()
    record = (title ~ /^(Modules|Providers)$/ ? "module" : "item") "\t" substr($0, 3, RLENGTH - 2) "\t" \
        text_of(substr($0, RLENGTH + 1))
    next
}

/^      [^ ]/ {
    flush()
    line = text_of($0)
    type = index(line, "=<")
    fallback = index(line, ">  (")
    value = substr(line, fallback + 4, length(line) - fallback - 4)
    sub(/^default: /, "", value)
    record = "option\t" substr(line, 1, type - 1) "\t" substr(line, type + 2, fallback - type - 2) "\t" value "\t"
    next
}

NF > 0 {
    record = record (record ~ /\t$/ ? "" : " ") text_of($0)
}

END {
    flush()
}
