# Writes each page of the records (see `generate`) as a man page under `folder`.

function replaced(text, old, new,    done, at) {
    while ((at = index(text, old)) > 0) {
        done = done substr(text, 1, at - 1) new
        text = substr(text, at + length(old))
    }
    return done text
}

# What is copied from the page must work in a shell, so no character may turn into a prettier one.
function literal(text) {
    text = replaced(replaced(text, "\\", "\\e"), "-", "\\-")
    text = replaced(replaced(text, "'", "\\(aq"), "`", "\\(ga")
    text = replaced(replaced(text, "~", "\\(ti"), "^", "\\(ha")
    return (text ~ /^\./ ? "\\&" : "") text
}

# Sets `code` in bold.
function prose(text,    parts, count, i, done) {
    count = split(text, parts, "`")
    for (i = 1; i <= count; i++)
        done = done (i % 2 == 0 ? "\\fB" literal(parts[i]) "\\fR" : literal(parts[i]))
    return done
}

# Sets what is typed as it stands in bold, and PLACEHOLDERS in italics.
function syntax(text,    done, word) {
    while (match(text, /[-A-Za-z_?][-A-Za-z0-9_]*/)) {
        word = substr(text, RSTART, RLENGTH)
        done = done literal(substr(text, 1, RSTART - 1)) (word ~ /^[A-Z]/ ? "\\fI" : "\\fB") literal(word) "\\fR"
        text = substr(text, RSTART + RLENGTH)
    }
    return done literal(text)
}

function put(text) {
    print text >file
}

in_code && $1 != "code" {
    put(".EE")
    in_code = 0
}

$1 == "page" {
    name = replaced($2, " ", "-")
    file = folder "/man" $3 "/" name "." $3
    put(".TH " literal(toupper(name)) " " $3 " " date " \"" version "\" \"Strata Manual\"")
    put(".nh\n.ad l\n.SH NAME\n" literal(name) " \\- " literal(replaced($4, "`", "")))
}

$1 == "section" { put(".SH " toupper($2)) }
$1 == "usage" { put((fresh ? "" : ".br\n") syntax($2)) }
$1 == "text" { put((fresh ? "" : ".PP\n") prose($2)) }
$1 == "item" { put(".TP\n" syntax($2) "\n" prose($3)) }
$1 == "module" { put(".SS " literal($2) "\n" prose($3)) }

$1 == "option" {
    put(".TP\n\\fB" literal($2) "\\fR=\\fI" replaced(literal($3), "|", "|\\:") "\\fR (" \
        ($4 == "required" ? "" : "default: ") literal($4) ")\n" prose($5))
}

$1 == "code" {
    put((in_code ? "" : ".EX\n") literal($2))
    in_code = 1
}

{ fresh = $1 == "section" }
