# Reads the records (see `generate`) and then completion.bash, and prints the latter with its tables.

function add(table, key, value) {
    if (!((table, key) in seen))
        rows[table] = rows[table] "        ['" key "']='" value "'\n"
    seen[table, key] = 1
}

# Notes each flag of a usage line or a term, with the placeholder that follows it, and the first
# operand. "--with LIST | --config FILE" has alternatives; "a|b" is one word, with choices.
function note_syntax(text, is_usage,    words, count, i, flag, value) {
    gsub(/\.\.\.|,/, "", text)
    gsub(/[][]/, " | ", text)
    count = split(text, words, " ")
    for (i = 1; i <= count; i++) {
        if (words[i] ~ /^--./) {
            flag = words[i]
            value = i < count && words[i + 1] !~ /^[-|]/ ? words[++i] : ""
            add("flags", command " " flag, value)
        } else if (is_usage && words[i] !~ /^[-|]/) {
            add("operands", command, words[i])
        }
    }
}

NR > FNR {
    if (sub(/^ *# TABLE /, ""))
        printf "%s", rows[$0]
    else
        print
    next
}

$1 == "page" {
    command = $3 == 1 && $2 ~ /^strata / ? substr($2, 8) : ""
    if (command != "")
        add("flags", command " --help", "")
}

$1 == "section" { section = $2 }
$1 == "usage" && command != "" { note_syntax(substr($2, index($2, "strata " command) + length("strata " command)), 1) }
$1 == "item" && command != "" && $2 ~ /^-/ { note_syntax($2, 0) }
$1 == "module" || $1 == "item" && section == "Presets" { add("modules", $2, "") }
$1 == "option" { add("options", $2, $3 ~ /\|/ ? $3 : "") }
$1 == "item" && section == "Analyses" { add("analyses", $2, $3 ~ /^[a-z]+ or [a-z]+$/ ? choices($3) : "") }

function choices(text) {
    sub(/ or /, "|", text)
    return text
}
