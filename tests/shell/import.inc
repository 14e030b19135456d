# What the tests of import share.
. "$TOP_SRCDIR/tests/shell/common.inc"

# try TEXT TABLE [OPTION]...: imports a file that holds the text, with its backslash escapes worked out. Prints
# any message, and then takes the table's rows out and prints them.
try() {
    printf '%b' "$1" >file
    try_file "${@:2}"
}

try_file() {
    local status=0
    "$MXCI" --import file --into "$@" 2>messages >/dev/null || status=$?
    sed "/^$/d" messages
    ((status == 0)) || echo "exit $status"
    "$MXCI" --format csv --no-header -q "SELECT * FROM (DELETE FROM ${1%% *}) AS gone" 2>&1
}

# loads TITLE ROWS TEXT TABLE [OPTION]...
loads() {
    tap_same "$1" "$(try "${@:3}")" "$(printf '%b' "$2")"
}

# refuses TITLE PATTERN TEXT TABLE [OPTION]...: the message matches the pattern, and the table stays empty.
refuses() {
    local seen wanted="*** ERROR?*? file, $2 Nothing was loaded."$'\nexit 1'
    seen=$(try "${@:3}")
    # shellcheck disable=SC2053
    [[ $seen == $wanted ]] && wanted=$seen
    tap_same "$1" "$seen" "$wanted"
}
