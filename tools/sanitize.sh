#!/bin/sh
# Builds with the given sanitizers and runs the tests: sh tools/sanitize.sh address,undefined [PYTEST ARGUMENTS]
set -eu
sanitizers=$1
shift
build=$PWD/build/${sanitizers%%,*}

.venv/bin/cmake -S . -B "$build" -G Ninja -DFRAZIL_PYTHON=ON -DFRAZIL_TESTS=ON \
  -DFRAZIL_SANITIZE="$sanitizers" -DFRAZIL_UNITY=ON
.venv/bin/cmake --build "$build" --parallel "$(nproc)"
tar -c --exclude='*.so' --exclude=__pycache__ python | tar -x -C "$build"

# Polars and deltalake crash on import under TSan, so stand-ins skip the tests that want them.
if [ "$sanitizers" = thread ]; then
  echo 'import pytest; pytest.skip("not under TSan", allow_module_level=True)' |
    tee "$build/python/polars.py" >"$build/python/deltalake.py"
fi

# Arrow and Python are not instrumented, so TSan cannot see how they synchronise.
# A fork holds every global lock at once, which is more than its deadlock detector can track.
# A stream of batches that is still alive at exit has a thread that nobody joins.
export TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1 die_after_fork=0 \
detect_deadlocks=0 report_thread_leaks=0"
export UBSAN_OPTIONS=print_stacktrace=1
"$build/frazil_tests" --gtest_brief=1

# Python is not linked with the sanitizer, and does not free all that it holds at exit.
# Ray's own programs would inherit it, so stages are tested only within one process.
runtime=$(c++ -print-file-name="lib$(echo "$sanitizers" | cut -c1)san.so")
run_tests() {
  ASAN_OPTIONS="detect_leaks=0 allocator_may_return_null=1" PYTHONPATH="$build/python" \
    FRAZIL_BUILD_FOLDER="$build" \
    LD_PRELOAD="$runtime $(c++ -print-file-name=libstdc++.so)" \
    .venv/bin/python -m pytest -q --capture=sys -p no:cacheprovider \
    -o pythonpath="$build/python . tests" -o faulthandler_timeout=600 \
    -o faulthandler_exit_on_timeout=true --ignore tests/cluster/test_ray.py "$@"
}

if [ $# -gt 0 ] || [ "$sanitizers" = thread ]; then
  run_tests --ignore tests/packaging "$@"
  exit
fi
# Under ASan a process slows as it ages, until a test looks like a hang, so each folder has its own.
for folder in tests/*/; do
  # pytest gives 5 for a folder in which it has no test to run.
  [ "$folder" = tests/packaging/ ] || run_tests "$folder" || [ $? -eq 5 ]
done
