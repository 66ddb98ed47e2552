# Writes the records (see `generate`) as one Markdown page.

function cell(text) {
    gsub(/\|/, "\\|", text)
    return text
}

# Outside `code`, these would be taken for HTML or emphasis.
function prose(text,    parts, count, i, done) {
    count = split(text, parts, "`")
    for (i = 1; i <= count; i++) {
        if (i % 2 == 1)
            gsub(/[<*]/, "\\\\&", parts[i])
        done = done (i > 1 ? "`" : "") parts[i]
    }
    return done
}

BEGIN {
    print "# Reference\n\nThe commands, modules and options of " version ", generated from their help."
}

$1 == "section" { section = $2 }
section == "See also" && $1 != "page" { next }

{
    is_code = $1 == "usage" || $1 == "code"
    starts = $1 != last
    if (starts && (last == "usage" || last == "code"))
        print "```"
    last = $1
}

$1 == "page" { print "\n## " $2 "\n\n" toupper(substr($4, 1, 1)) prose(substr($4, 2)) "." }
$1 == "section" && $2 != "Synopsis" && $2 != "Description" { print "\n### " $2 }
$1 == "text" { print "\n" prose($2) }
$1 == "module" { print "\n#### " $2 "\n\n" prose($3) }
is_code { print (starts ? "\n```text\n" : "") $2 }

$1 == "item" {
    print (starts ? "\n| Name | Meaning |\n|---|---|\n" : "") "| `" cell($2) "` | " cell(prose($3)) " |"
}

$1 == "option" {
    if (starts)
        print "\n| Option | Value | Default | Meaning |\n|---|---|---|---|"
    print "| `" $2 "` | " cell($3) " | " ($4 ~ /^(required|empty)$/ ? $4 : "`" cell($4) "`") " | " \
        cell(prose($5)) " |"
}
