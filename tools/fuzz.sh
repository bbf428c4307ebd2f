#!/bin/sh
# Fuzzes each parser under ASan: sh tools/fuzz.sh [SECONDS [TARGET...]]
# An input that fails is left in build/fuzz/found, and the command that shows it again is printed.
set -eu
seconds=${1:-600}
[ $# -le 1 ] && set -- parquet csv json dates plan sql ipc avro text regex deletions xml || shift
build=$PWD/build/fuzz
compiler=${FUZZ_CXX:-clang++-19}

if ! command -v "$compiler" >/dev/null; then
  echo "Install Debian's clang-19 and libclang-rt-19-dev, or name a Clang in FUZZ_CXX." >&2
  exit 1
fi
.venv/bin/cmake -S . -B "$build" -G Ninja -DCMAKE_CXX_COMPILER="$compiler" -DFRAZIL_FUZZ=ON \
  -DFRAZIL_SANITIZE=address,signed-integer-overflow,integer-divide-by-zero,shift,fuzzer-no-link
.venv/bin/cmake --build "$build" --parallel "$(nproc)"
.venv/bin/python tests/fuzz/seeds.py "$build/corpus"
mkdir -p "$build/found"

export build seconds
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -P "$(nproc)" -I NAME sh -c '
  export FRAZIL_FUZZ_TARGET=NAME ASAN_OPTIONS=allocator_may_return_null=1
  if "$build/frazil_fuzz" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix="$build/found/NAME-" "$build/corpus/NAME" 2>"$build/NAME.log"; then
    echo "NAME: $(tail -n 1 "$build/NAME.log")"
  else
    tail -n 60 "$build/NAME.log"
    echo "Again: FRAZIL_FUZZ_TARGET=NAME $build/frazil_fuzz $(ls -t "$build"/found/NAME-* | head -n 1)"
    exit 1
  fi'
