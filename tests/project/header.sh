#!/bin/bash
# mxengine.h stands alone, as C99 and as C++, and a C++ program links with the library and runs.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

strictly=(-pedantic -Wall -Wextra -Werror -I.)

# What configure chose for a variable, such as the flags of a sanitizer.
configured() {
    sed -n "s/^$1 = //p" "$TOP_BUILDDIR/Makefile"
}

# Prints nothing if the command succeeds in silence.
complaints() {
    "$@" 2>&1 || echo "exit status $?"
}

read -ra cc <<<"$(configured CC)"
read -ra cxx <<<"${CXX:-c++}"
read -ra link_flags <<<"$(configured CFLAGS) $(configured LDFLAGS) $(configured ENGINE_LIBS)"
cp "$TOP_SRCDIR/src/mxengine.h" .
printf '#include <mxengine.h>\n#include <mxengine.h>\n' | tee alone.c >alone.cc

for standard in c99 c11; do
    tap_same "it compiles alone as $standard" "$(complaints "${cc[@]}" -std=$standard "${strictly[@]}" -c alone.c)" ""
done

if ! command -v "${cxx[0]}" >/dev/null; then
    tap_skip "there is no C++ compiler"
    tap_end
    exit
fi

for standard in c++11 c++20; do
    tap_same "it compiles alone as $standard" "$(complaints "${cxx[@]}" -std=$standard "${strictly[@]}" -c alone.cc)" ""
done

cat >program.cc <<'END'
#include <cstdio>
#include <mxengine.h>

int main()
{
    mx_conn *conn = nullptr;
    mx_stmt *query = nullptr;
    if (mx_open("db", nullptr, &conn) == MX_OK && mx_prepare(conn, "SELECT 6 * 7", MX_WITH_HOLD, &query) == MX_OK &&
        mx_execute(query) == MX_OK && mx_fetch(query) == MX_OK && mx_statement_kind(query) == MX_STATEMENT_SELECT)
        std::puts(mx_column_text(query, 0, nullptr));
    return mx_close(conn) != MX_OK;
}
END
tap_same "a C++ program links and runs" "$(complaints "${cxx[@]}" "${strictly[@]}" -c program.cc
    complaints "${cxx[@]}" program.o "$TOP_BUILDDIR/libmxengine.a" "${link_flags[@]}" -o program
    complaints ./program)" 42
tap_end
