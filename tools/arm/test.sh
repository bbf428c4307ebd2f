#!/bin/sh
# Cross-compiles for Arm64, and runs the C++ tests and TPC-H under qemu-user. It needs Debian.
set -eu
work=$PWD/build/arm
libraries=$work/libraries

if ! command -v aarch64-linux-gnu-g++ >/dev/null || ! command -v qemu-aarch64 >/dev/null; then
  echo "Install Debian's g++-aarch64-linux-gnu and qemu-user." >&2
  exit 1
fi

# Lists of its own let apt fetch another architecture's packages, and leave the system as it is.
if [ ! -f "$libraries/complete" ]; then
  mkdir -p "$work/apt/lists/partial" "$work/apt/archives/partial" "$libraries"
  : >"$work/apt/status"
  set -- -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Debug::NoLocking=1 \
    -o Dir::State::Lists="$work/apt/lists" -o Dir::State::status="$work/apt/status" \
    -o Dir::Cache="$work/apt"
  apt-get "$@" update
  # shellcheck disable=SC2046
  apt-get "$@" install --download-only --yes --no-install-recommends \
    $(grep -o 'lib[a-z0-9-]*-dev' cmake/libraries.cmake | sort -u)
  for archive in "$work"/apt/archives/lib*.deb "$work"/apt/archives/zlib*.deb; do
    # The compiler has its own C and C++ libraries.
    case ${archive##*/} in libc6* | libc-* | libgcc* | libstdc*) continue ;; esac
    dpkg -x "$archive" "$libraries"
  done
  find "$libraries" -lname '/*' -exec sh -c 'ln -sf "$0$(readlink "$1")" "$1"' "$libraries" {} \;
  .venv/bin/pip install --quiet --no-deps --no-compile --only-binary :all: --root-user-action ignore \
    --platform manylinux_2_28_aarch64 --target "$work/objects/wheels/pyarrow" \
    "$(grep '^pyarrow' requirements-dev.txt)"
  touch "$libraries/complete"
fi

folders=$libraries/usr/lib/aarch64-linux-gnu:$libraries/lib/aarch64-linux-gnu
.venv/bin/cmake -S . -B "$work/objects" -G Ninja --toolchain tools/arm/toolchain.cmake \
  -DFRAZIL_TESTS=ON -DFRAZIL_UNITY=ON -DFRAZIL_MOLD= -DCMAKE_BUILD_RPATH="$folders"
.venv/bin/cmake --build "$work/objects" --parallel "$(nproc)"

export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_CPU=neoverse-n1
qemu-aarch64 "$work/objects/frazil_tests" --gtest_brief=1
.venv/bin/python -m bench.tpch.through_command qemu-aarch64 "$work/objects/frazil"
