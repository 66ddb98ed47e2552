# Lists the functions that an MPI both declares and exports, under their MPI_ and PMPI_ names.
#
# Usage: awk -f prototypes.awk SYMBOLS HEADER
#   SYMBOLS  the output of `nm -D --defined-only` for the library
#   HEADER   mpi.h after the preprocessor
#
# Prints one function a line, in fields separated by tabs: its name, its return type, then one field
# per parameter. A parameter is its declaration with @ in the place of its name, or "...":
#
#   MPI_Waitall	int	int @	MPI_Request @[]	MPI_Status @[]

function trim(text) {
    gsub(/[ \t]+/, " ", text)
    sub(/^ /, "", text)
    sub(/ $/, "", text)
    return text
}

# The place in `text` of the bracket that closes the one at `from`.
function closing(text, from,    depth, i, c) {
    for (i = from; i <= length(text); i++) {
        c = substr(text, i, 1)
        if (c == "(")
            depth++
        else if (c == ")" && --depth == 0)
            break
    }
    return i
}

function without_attributes(text,    start) {
    while (match(text, /(__attribute__|__asm__|__declspec) *\(/)) {
        start = RSTART
        text = substr(text, 1, start - 1) " " substr(text, closing(text, start + RLENGTH - 1) + 1)
    }
    gsub(/\[\[[^]]*\]\]/, " ", text)
    return text
}

function parameter(text,    suffix, rest) {
    text = trim(text)
    if (text == "...")
        return text
    if (match(text, /\( *\*[ *]*[A-Za-z_0-9]* *\)/)) {
        rest = substr(text, RSTART, RLENGTH)
        gsub(/[^*]/, "", rest)
        return substr(text, 1, RSTART) rest "@" substr(text, RSTART + RLENGTH - 1)
    }
    suffix = ""
    if (match(text, / *\[.*$/)) {
        suffix = trim(substr(text, RSTART))
        text = substr(text, 1, RSTART - 1)
    }
    # The last word is a name if it is no keyword, and a type remains without it.
    if (match(text, /[A-Za-z_][A-Za-z_0-9]*$/) && substr(text, RSTART) !~ KEYWORD) {
        rest = " " substr(text, 1, RSTART - 1)
        gsub(/ (const|volatile|struct|union|enum) /, " ", rest)
        if (rest ~ /[^ ]/)
            sub(/[A-Za-z_][A-Za-z_0-9]*$/, "", text)
    }
    gsub(/ *\* */, "*", text)
    text = trim(text)
    sub(/\*/, " *", text)
    return text (text ~ /\*$/ ? "" : " ") "@" suffix
}

function parameters(text,    fields, depth, from, i, c) {
    if (trim(text) ~ /^(void)?$/)
        return ""
    text = text ","
    from = 1
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        depth += (c == "(") - (c == ")")
        if (c == "," && depth == 0) {
            fields = fields "\t" parameter(substr(text, from, i - from))
            from = i + 1
        }
    }
    return fields
}

function declaration(text,    name, result, opening) {
    text = " " without_attributes(text)
    sub(/^.*[{}]/, " ", text)
    if (text ~ / typedef / || !match(text, /^[^(]*[ *]MPIX?_[A-Za-z_0-9]+ *\(/))
        return
    opening = RLENGTH
    result = trim(substr(text, 1, opening - 1))
    match(result, /MPIX?_[A-Za-z_0-9]+$/)
    name = substr(result, RSTART)
    result = " " substr(result, 1, RSTART - 1)
    gsub(/ (extern|__extension__) /, " ", result)
    if (!(name in exported) || !(("P" name) in exported) || name in listed)
        return
    listed[name] = 1
    found++
    print name "\t" trim(result) \
        parameters(substr(text, opening + 1, closing(text, opening) - opening - 1))
}

BEGIN {
    KEYWORD = "^(void|char|short|int|long|float|double|signed|unsigned|const|volatile|(__)?restrict)$"
}

FILENAME == ARGV[1] {
    sub(/@.*/, "", $3)
    exported[$3] = 1
    next
}

/^[ \t]*#/ { next }

{
    # The messages of deprecated functions hold brackets and semicolons.
    gsub(/"([^"\\]|\\.)*"/, "")
    gsub(/\t/, " ")
    pending = pending " " $0
    while ((end = index(pending, ";")) > 0) {
        declaration(substr(pending, 1, end - 1))
        pending = substr(pending, end + 1)
    }
}

END {
    if (!found) {
        print "prototypes.awk: " ARGV[2] " declares no function that the library exports" >"/dev/stderr"
        exit 1
    }
}
