#!/bin/bash
# The pkg-config file tells programs where the library is only if the dynamic loader would not find it.
set -u
# shellcheck source=tests/support/tap.inc
. "$TOP_SRCDIR/tests/support/tap.inc"

# run_path VARIABLE=VALUE: the flag that an installation with this setting would give, or "none".
run_path() {
    local recipe
    recipe=$(MAKEFLAGS='' make -C "$TOP_BUILDDIR" --dry-run --old-file=Makefile mxengine.pc "$1") || return
    grep -o -- -Wl,-rpath <<<"$recipe" || echo none
}

for setting in prefix=/usr prefix=/usr/ libdir=/usr/lib64; do
    tap_same "$setting has no run path" "$(run_path "$setting")" none
done
for setting in prefix=/opt/mx prefix=/library libdir=/usr/lib/mxengine; do
    tap_same "$setting has one" "$(run_path "$setting")" -Wl,-rpath
done
if grep -qxs /usr/local/lib /etc/ld.so.conf.d/*.conf; then
    tap_same "prefix=/usr/local has none" "$(run_path prefix=/usr/local)" none
else
    tap_skip "the loader does not search /usr/local/lib"
fi
tap_end
