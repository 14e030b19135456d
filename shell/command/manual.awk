# Makes the rows of manual.c's table from mxsql.7 and mxfunctions.7: each rule of syntax, each statement of a
# tested example, and each function's entry.

function plain(text) {
    gsub(/\\\(aq/, "'", text)
    gsub(/\\\(dq/, "\"", text)
    gsub(/\\&/, "", text)
    gsub(/\\e/, "\\", text)
    return text
}

function add(line) {
    line = plain(line)
    gsub(/[\\"?]/, "\\\\&", line)
    entry = entry "\n      \"" line "\\n\""
}

function begin(new_kind) {
    if (entry != "")
        print "    { " kind "," entry " },"
    kind = new_kind
    entry = ""
}

FILENAME ~ /mxfunctions/ {
    if (/^\.(It|El|Sh)/)
        begin(/^\.It/ ? "FUNCTION" : "")
    is_example = /^\.Bd/ || (is_example && !/^\.Ed/)
    if (kind != "FUNCTION" || /^\.(\\"|Bd|Ed|Pp)/)
        next
    if (/^\.Xr/)
        add("  " $2 "(" $3 ")" $4)
    else if (/^\.It/)
        add(substr($0, 5))
    else
        add((is_example ? "    " : "  ") (/^\./ ? substr($0, 5) : $0))
    next
}

/^\.\\" (tested SQL|syntax)$/ { block = $2 == "syntax" ? "SYNTAX" : "EXAMPLE" }
/^\.Ed/ { begin(block = "") }
block == "" || /^(\.|$)/ { next }
/^[^ ]/ { begin(block) }
{ add($0) }
