# shellcheck shell=bash
# TAP for test scripts: source it, call tap_same for each case, and end with tap_end.

tap_cases=0
tap_failures=0

# tap_same TITLE GOT WANTED
tap_same() {
    if [[ $2 == "$3" ]]; then
        echo "ok $((++tap_cases)) - $1"
    else
        echo "not ok $((++tap_cases)) - $1"
        diff -u --label wanted --label got <(printf '%s\n' "$3") <(printf '%s\n' "$2") | sed 's/^/# /'
        tap_failures=$((tap_failures + 1))
    fi
}

tap_skip() {
    echo "ok $((++tap_cases)) # SKIP $1"
}

tap_end() {
    echo "1..$tap_cases"
    ((tap_failures == 0))
}
