# Turns a command's --help into records (see `generate`), with the sections in a man page's order.
# An indented line is an item, or goes on with one; under "Examples:" it is code.

function trimmed(text) {
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return text
}

# Starts a record, to which `extend` adds.
function start(where, record) {
    if (!(where in count))
        order[++sections] = where
    records[open = where, ++count[where]] = record
}

function extend(text) {
    records[open, count[open]] = records[open, count[open]] (records[open, count[open]] ~ /\t$/ ? "" : " ") text
}

# The term ends at two blanks, or where it fills its column, at the first word of prose.
function item(text,    end) {
    if (match(text, /  /))
        end = RSTART
    else if (match(text, /^[^ ]+( (-[^ ]+|[A-Z][^ a-z]+|[^ ]+\|[^ ]+))*/))
        end = RLENGTH + 1
    return "item\t" substr(text, 1, end - 1) "\t" trimmed(substr(text, end))
}

function print_section(title,    i) {
    if (count[title] > 0)
        print "section", title
    for (i = 1; i <= count[title]; i++)
        print records[title, i]
    count[title] = 0
}

{
    line = trimmed($0)
    match($0, /^ */)
    indent = RLENGTH
}

line == "" {
    state = heading = ""
    next
}

sub(/^(Usage|or): +/, "", line) || (state == "usage" && indent > 0 && line ~ /^(strata|mpirun) /) {
    start("Synopsis", (state = "usage") "\t" line)
    next
}

indent == 0 && line ~ /^[A-Z][a-z]+( [a-z]+)?:$/ {
    heading = line ~ /^Example/ ? "Examples" : substr(line, 1, length(line) - 1)
    state = ""
    next
}

sub(/^Example: +/, "", line) {
    start("Examples", "code\t" line)
    next
}

sub(/^Exit status: +/, "", line) {
    start("Exit status", (state = "text") "\t" toupper(substr(line, 1, 1)) substr(line, 2))
    next
}

indent == 0 && state == "text" || indent > 0 && state == "usage" {
    extend(line)
    next
}

indent == 0 {
    start("Description", (state = "text") "\t" line)
    next
}

heading == "Examples" {
    start(heading, "code\t" substr($0, 3))
    next
}

state == "item" && indent > 2 && !(indent <= 6 && line ~ /^-/) {
    extend(line)
    next
}

{
    state = "item"
    start(heading != "" ? heading : "Options", item(line))
}

END {
    print_section("Synopsis")
    print_section("Description")
    for (place = 1; place <= sections; place++)
        if (order[place] != "Exit status" && order[place] != "Examples")
            print_section(order[place])
    print_section("Exit status")
    print_section("Examples")
}
