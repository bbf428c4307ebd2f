#!/bin/sh
# Installs the packages in dist outside the checkout, and runs the examples and the command.
set -eu
. tools/packages/tools.sh
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

try_command() {
  [ "$("$@" -c "SELECT sum(i) AS total FROM range(1000) t(i)" | tail -n 1)" = 499500 ]
}

# The first needs no other package.
try_examples() {
  "$@" "$checkout/examples/founding_queries.py" >/dev/null
  "$@" -m pip install --quiet numpy deltalake pyarrow
  "$@" "$checkout/examples/nightly_upsert.py" "$(mktemp -d -p .)" >/dev/null
  "$@" "$checkout/examples/sales_report.py" 200000 >/dev/null
  "$@" "$checkout/examples/ticks.py" >/dev/null
  "$@" "$checkout/examples/monthly_exports.py" "$(mktemp -d -p .)" >/dev/null
  "$@" "$checkout/examples/visits.py" . >/dev/null
}

for version in 3.11 3.12 3.13; do
  "$work/python$version/bin/python" -m venv "$version"
  "$version/bin/pip" install --quiet --no-index --only-binary :all: -f "$checkout/dist" frazil
  try_examples "$version/bin/python"
  try_command "$version/bin/frazil"
  echo "Python $version: the examples and the command run"
done

tar -x -f "$checkout"/dist/*-linux-*.tar.gz
try_command frazil-*/bin/frazil
# The shell's first line would be a complaint if it did not find the system's terminals.
printf '.quit\n' | HOME=$PWD TERM=xterm script -qc "$(echo frazil-*/bin/frazil)" /dev/null >greeting
grep -q 'Type .help' greeting
if grep termcap greeting; then exit 1; fi
"$work/compiler/bin/cmake" -S "$checkout/examples/cpp" -B project \
  -DCMAKE_PREFIX_PATH="$(echo "$PWD"/frazil-*)" >/dev/null
"$work/compiler/bin/cmake" --build project >/dev/null
project/visits >/dev/null
echo "The tar file: the command runs, and the C++ examples build"

# Python's own RPATH would find conda's new libstdc++ first, so the old one is preloaded.
glibc=$work/compiler/x86_64-conda-linux-gnu/sysroot/lib64
set -- env LD_PRELOAD="$work/old-libstdcxx/lib/libstdc++.so.6" \
  "$glibc/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$glibc:$work/old-libstdcxx/lib"
try_command "$@" "$PWD"/frazil-*/bin/frazil
PYTHONPATH=$PWD/3.13/lib/python3.13/site-packages
export PYTHONPATH
"$@" "$work/python3.13/bin/python3.13" "$checkout/examples/sales_report.py" 200000 >/dev/null
echo "glibc 2.28: an example and the command run"
