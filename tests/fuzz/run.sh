#!/bin/bash
# run.sh NAME SECONDS [ARGUMENT]...: builds tests/fuzz/NAME_fuzz.c with libFuzzer, ASan and UBSan, and fuzzes it.
# The arguments are libFuzzer's. The corpus, and any input that finds a fault, stay in the build directory.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
if (($# < 2)) || [[ ! -f $here/$1_fuzz.c || ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: $0 NAME SECONDS [LIBFUZZER-ARGUMENT]..." >&2
    echo "The names are: $(basename --suffix=_fuzz.c "$here"/*_fuzz.c | xargs)" >&2
    exit 2
fi
name=$1 seconds=$2
shift 2

export TOP_SRCDIR=${here%/tests/fuzz}
build=$(realpath --canonicalize-missing "${MX_BUILD:-$TOP_SRCDIR/build}/fuzz")
work=$build/work/$name

"$TOP_SRCDIR/bootstrap" packages clang libclang-rt-dev llvm
MX_BUILD=$build CC=clang \
    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
    "$TOP_SRCDIR/bootstrap" make "tests/fuzz/${name}_libfuzzer"

mkdir -p "$work"/{corpus,faults,seeds}
options=(-max_total_time="$seconds" -timeout=60 -entropic_scale_per_exec_time=1
    -close_fd_mask=1 -print_final_stats=1 -artifact_prefix="$work/faults/")
[[ ! -f $here/${name}_seeds.sh ]] || env -C "$work" "$here/${name}_seeds.sh"
[[ ! -f $work/dictionary ]] || options+=(-dict="$work/dictionary")

scratch=$(mktemp -d -t mxfuzz.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
unset MX_DATABASE "${!XDG_@}"
export UBSAN_OPTIONS=${UBSAN_OPTIONS-print_stacktrace=1}
TIMEFORMAT='%0R seconds passed; the processor gave it %0U and the kernel %0S more.'
time env -C "$scratch" HOME="$scratch" TMPDIR="$scratch" "$build/tests/fuzz/${name}_libfuzzer" \
    "${options[@]}" "$@" "$work/corpus" "$work/seeds" "$here/$name" </dev/null
