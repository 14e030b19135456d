#!/bin/bash
# The libraries show exactly the functions that their headers declare, and keep their promises about the process.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

shared=$TOP_BUILDDIR/.libs/libmxengine.so
static=$TOP_BUILDDIR/libmxengine.a

names() {
    nm "$@" | awk 'NF > 1 { print $NF }' | sort
}

# A declaration starts in the first column; a comment does not. A typedef names no function.
declared=$(sed -nE '/^typedef/d; s/^[a-z][^(/]*\b(mx_[a-z0-9_]+)\(.*/\1/p' "$TOP_SRCDIR"/src/{mxengine,mxesql}.h | sort)

tap_same "the header's declarations are found" "$(grep -cxE 'mx_(open|column_text)' <<<"$declared")" 2
tap_same "the static library shows only the API" "$(names --extern-only --defined-only "$static")" "$declared"

# never TITLE PATTERN...: the library calls no function whose name matches.
never() {
    tap_same "the library $1" "$(names --undefined-only "$static" | grep -xE -f <(printf '%s\n' "${@:2}"))" ""
}

never "does not print" '(__)?v?d?printf(_chk)?' puts putchar perror psignal stdout stderr 'v?(warn|err)x?' error
never "does not exit or abort" '_?exit' _Exit quick_exit abort kill
tap_same "it raises only a signal that the host has deferred" \
    "$(nm --print-file-name --undefined-only "$TOP_BUILDDIR/.libs/libcore.a" | awk -F: '/ raise$/ { print $2 }')" latch.o
if grep -q '^CPPFLAGS = .*-UNDEBUG' "$TOP_BUILDDIR/Makefile"; then
    tap_skip "configured with assertions"
else
    never "has no assertions" '__assert.*'
fi
never "leaves signals alone" '(__sysv_)?signal' sigaction sigprocmask pthread_sigmask alarm setitimer
never "leaves the process's state alone" 's?rand(om)?' '[demlsj]rand48' '(set|put|unset|clear)env' umask 'f?chdir' \
    setlocale setrlimit strtok localtime gmtime
never "does not follow the host's locale (see base/c_locale.h)" 'strn?casecmp' strcasestr strcoll strxfrm \
    '__ctype_.*_loc' 'isw?(al(pha|num)|x?digit|space|blank|upper|lower|punct|print|graph|cntrl)' 'tow?(upper|lower)' \
    'strto(d|f|ld)' atof '(__xpg_)?strerror(_r)?' 'str[fp]time' 'mbr?towc' 'wcr?tomb' wcwidth regcomp fnmatch
makers='(open|openat|creat|fopen|opendir|mko?stemp|tmpfile|dup|pipe2?|socket|(event|signal)fd|(timerfd|memfd|epoll)_create1?)'
tap_same "descriptors are made only as base/descriptor.h says" "$(
    nm --print-file-name --undefined-only "$TOP_BUILDDIR/.libs/libcore.a" | grep -E " (__)?$makers(64)?(_2)?\$" |
        awk -F: '{ print $2, $3 }' | awk '$1 != "descriptor.o" { print $1, $NF }' | sort
)" "$(printf '%s\n' 'directory.o opendir' 'hooks.o open' 'poll.o epoll_create1' 'poll.o timerfd_create')"
never "needs no locale to know Unicode" '(tow|isw)[a-z]+_l'
tap_same "mxci needs no locale to know Unicode" \
    "$(names --undefined-only "$MXCI" | grep -E '^(mb[a-z]+|wcs?width|tow[a-z]+|isw[a-z]+)(@|$)')" ""
tap_same "mxsqlc stays in the C locale" "$(names --undefined-only "$TOP_BUILDDIR/mxsqlc" | grep ^setlocale)" ""
if grep -qx 'build_libtool_libs=yes' "$TOP_BUILDDIR/libtool"; then
    tap_same "the shared library shows only the API" "$(names --dynamic --defined-only "$shared")" "$declared"
    headers=$(objdump --private-headers "$shared")
    tap_same "the shared library is versioned" "$(grep -cE 'SONAME +libmxengine\.so\.[0-9]+$' <<<"$headers")" 1
    tap_same "the shared library does not link Readline" "$(grep -E 'NEEDED.*readline' <<<"$headers")" ""
else
    tap_skip "configured without the shared library"
fi
tap_end
