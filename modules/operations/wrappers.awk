# Writes a signature and a wrapper for every function of an MPI.
# Usage: awk -f wrappers.awk functions.txt PROTOTYPES

# Gives the word of functions.txt its roles, and the types of parameter that it fits.
function word(name, roles, letters) {
    roles_of[name] = roles
    fits[name] = letters
}

function side_word(name, role, letters) {
    word("s" name, "SEND_" role, letters)
    word("r" name, "RECEIVE_" role, letters)
    word(name, "SEND_" role " RECEIVE_" role, letters)
}

function pairs(text, into,    items, n, i) {
    n = split(text, items, " ")
    for (i = 1; i < n; i += 2)
        into[items[i]] = items[i + 1]
}

function letter_of(declaration,    base, levels, letter) {
    base = declaration
    gsub(/const | *[*@].*/, "", base)
    levels = gsub(/[*[]/, "", declaration)
    letter = (base in LETTER) && levels < 2 ? LETTER[base] : "x"
    return levels ? toupper(letter) : letter
}

# The line of functions.txt that covers a function, or "".
function line_for(name,    plain) {
    sub(/^MPIX?_/, "", name)
    sub(/_c$/, "", name)
    if (name in kind_of)
        return name
    plain = name
    if (sub(/_(init|begin)$/, "", plain) || sub(/^File_i/, "File_", plain))
        return plain in kind_of ? plain : ""
    plain = toupper(substr(name, 2, 1)) substr(name, 3)
    return name ~ /^[IR]/ && plain in kind_of ? plain : ""
}

# An extension may bear a standard function's name and take other arguments.
function line_fits(line, letters,    words, n, i) {
    n = split(words_of[line], words, " ")
    for (i = 1; i <= n; i++)
        if (i > length(letters) || (words[i] != "-" && !index(fits[words[i]], substr(letters, i, 1))))
            return 0
    return 1
}

function places(line, kind, letters,    words, roles, seen, text, n, i, j, letter) {
    split(words_of[line], words, " ")
    for (i = 1; i <= length(letters); i++) {
        letter = substr(letters, i, 1)
        if (i in words && words[i] != "-")
            n = split(roles_of[words[i]], roles, " ")
        else if (kind == "OTHER" && (letter ~ /[rSM]/ || (letter == "R" && i < length(letters))))
            n = 0
        else
            n = split(ROLE_OF_LETTER[letter], roles, " ")
        for (j = 1; j <= n; j++)
            if (!seen[roles[j]]++)
                text = text "[STRATA_ROLE_" roles[j] "] = " i ", "
    }
    return text == "" ? "0" : text
}

function mode(name, kind, letters) {
    if (kind ~ /^(START|WAIT|CANCEL|REQUEST_FREE|PARTITION)$/)
        return "NONE"
    if (letters ~ /R$/)
        return name ~ /_init(_c)?$/ ? "PERSISTENT" : "NONBLOCKING"
    if (kind ~ /^(OTHER|INIT|FINALIZE|ABORT|PCONTROL|PROBE|WINDOW_SYNC|FILE_END|TYPE_.*)$/)
        return "NONE"
    if (name ~ /_begin(_c)?$/)
        return "SPLIT"
    return letters ~ /w/ ? "EPOCH" : "BLOCKING"
}

# Returns whether the function is one whose latency counts most.
function signature(name, letters,    line, kind) {
    line = line_for(name)
    if (!line_fits(line, letters))
        line = ""
    kind = line == "" ? "OTHER" : kind_of[line]
    printf "static function_t function_%s = FUNCTION(%s, \"%s\", STRATA_KIND_%s, STRATA_MODE_%s,\n",
        name, name, letters, kind, mode(name, kind, letters)
    printf "    0%s, %s);\n", traits_of[line], places(line, kind, letters)
    return kind ~ /^(SEND|RECEIVE)$/ && mode(name, kind, letters) == "BLOCKING"
}

# The names stand in brackets, since mpi.h may also define them as macros.
function wrapper(name, result,    i, type, declared, packed, unpacked, letters, count, comma, how) {
    count = 0
    for (i = 3; i <= NF; i++) {
        type = $i
        sub(/@/, "a" count, type)
        declared = declared comma type
        if (type == "...")
            break
        letters = letters letter_of($i)
        type = $i
        sub(/@/, "", type)
        how = letters ~ /n$/ ? "WIDE" : type ~ /^(const )?(double|float) $/ ? "REAL" : "WORD"
        packed = packed "PACK_" how "(a" count "), "
        unpacked = unpacked comma "UNPACK_" how "(" type ", " count ")"
        comma = ", "
        count++
    }

    # What is no error code comes back through one more argument.
    if (result != "int" || name ~ /_(c2f|toint|is_complete)$|^MPIX_Query_/) {
        printf "\nINVOKE(%s) { *STRATA_ARGUMENT_AS(%s *, a[%d]) = (P%s)(%s); return MPI_SUCCESS; }\n",
            name, result, count, name, unpacked
        signature(name, letters)
        printf "STRATA_API %s (%s)(%s)\n{ %s value = 0; ENTER(%s, %sPACK_WORD(&value)); return value; }\n",
            result, name, count ? declared : "void", result, name, packed
    } else {
        printf "\nINVOKE(%s) { (void)a; return (P%s)(%s); }\n", name, name, unpacked
        how = signature(name, letters) ? "ENTER_HOT(" (index(letters, "S") - 1) ", " : "ENTER("
        printf "STRATA_API int (%s)(%s)\n{ return %s%s, %s); }\n",
            name, count ? declared : "void", how, name, count ? packed : "0"
    }
    all = all "    &function_" name ",\n"
}

BEGIN {
    pairs("int i MPI_Aint a MPI_Count n MPI_Offset n MPI_Comm c MPI_Datatype t MPI_Group g " \
          "MPI_Op o MPI_Win w MPI_File f MPI_Request r MPI_Message m MPI_Status s MPI_Info h " \
          "MPI_Errhandler e MPI_Session z", LETTER)
    pairs("c COMM w WINDOW f FILE o OP M MESSAGE r REQUEST R REQUEST S STATUS", ROLE_OF_LETTER)

    side_word("buf", "BUFFER", "X")
    side_word("count", "COUNT", "in")
    side_word("type", "TYPE", "t")
    side_word("counts", "COUNTS", "IN")
    side_word("displs", "DISPLACEMENTS", "IA")
    side_word("types", "TYPES", "T")
    side_word("peer", "PEER", "i")
    side_word("tag", "TAG", "i")
    word("root", "ROOT", "i")
    word("partitions", "PARTITIONS", "i")
    word("offset", "OFFSET", "an")
    word("target", "TARGET", "i")
    word("tcount", "TARGET_COUNT", "in")
    word("ttype", "TARGET_TYPE", "t")
    word("element", "SEND_TYPE RECEIVE_TYPE TARGET_TYPE", "t")
    word("compare", "COMPARE", "X")
    word("assert", "ASSERT", "i")
    word("locktype", "LOCK_TYPE", "i")
    word("requests", "REQUEST_COUNT", "i")
    word("flag", "FLAG", "I")
    word("index", "INDEX", "I")
    word("indices", "INDEX_COUNT", "I")
    word("handle", "TYPE", "T")

    print "/* Generated by modules/operations/wrappers.awk from functions.txt and the MPI's header. */"
    print "#include \"modules/operations/wrapper.h\""
    FS = "\t"
}

FILENAME == ARGV[1] {
    if ($0 ~ /^(#|$)/)
        next
    n = split($0, field, " ")
    kind_of[field[1]] = field[2]
    for (f = 3; f <= n; f++) {
        if (field[f] ~ /^\+/) {
            traits_of[field[1]] = traits_of[field[1]] " | STRATA_TRAIT_" substr(field[f], 2)
        } else if (field[f] == "-" || field[f] in roles_of) {
            words_of[field[1]] = words_of[field[1]] " " field[f]
        } else {
            print FILENAME ":" FNR ": unknown argument '" field[f] "'" >"/dev/stderr"
            exit 1
        }
    }
    next
}

{ wrapper($1, $2) }

END { printf "\nfunction_t *const functions[] = {\n%s    NULL,\n};\n", all }
