"""The examples run, and what the build installs works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("FRAZIL_BUILD_FOLDER", ROOT / "build/dev"))
CMAKE = Path(sys.executable).with_name("cmake")


def run(*command, python_path=ROOT / "python", **options):
    environment = os.environ | {"PYTHONPATH": str(python_path)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_loads_only_from(binary, prefix):
    paths = [line.split()[2] for line in run("ldd", binary).splitlines() if "=>" in line]
    assert [p for p in paths if not p.startswith((str(prefix), "/lib", "/usr/lib"))] == []
    assert not any("python" in Path(path).name for path in paths)


@pytest.fixture(scope="module")
def founding_output():
    return run(sys.executable, ROOT / "examples/founding_queries.py")


def test_founding_queries_example(founding_output):
    assert "│ 0   ┆ null  │" in founding_output
    assert "SchemaError" in founding_output
    assert "│ 7   ┆ kept │" in founding_output


def test_sales_report_example():
    output = run(sys.executable, ROOT / "examples/sales_report.py", "20000")
    assert "shape: (5, 3)" in output
    assert "20,000 orders in" in output


def test_monthly_exports_example_survives_a_crash(tmp_path):
    command = [sys.executable, ROOT / "examples/monthly_exports.py", tmp_path]
    with pytest.raises(AssertionError):
        run(*command, "--crash-on", "12")
    assert len(list(tmp_path.glob("sales/_frazil_commit*"))) == 11
    orders = re.findall(r"┆ (\d+) +│", run(*command))
    # Four of the 31 files have one line that is not a number.
    assert sum(map(int, orders)) == 31 * 200 - 4


def test_nightly_upsert_example_survives_a_crash(tmp_path):
    command = [sys.executable, ROOT / "examples/nightly_upsert.py", tmp_path]
    with pytest.raises(AssertionError, match="night 2 loaded\n(?!night)"):
        run(*command, "--crash-on", "3")
    output = run(*command)
    assert re.findall(r"night (\d) loaded", output) == ["3", "4", "5"]
    # Each night has 1,000 new orders, and closes those of the night before: a tenth by cancelling.
    assert re.findall(r"│ (\w+) +┆ (\d+) ", output) == [("open", "1000"), ("paid", "3600")]


def test_ticks_example():
    output = run(sys.executable, ROOT / "examples/ticks.py")
    assert "2025-10-26 00:00:00 CEST  ┆ 1500" in output
    assert output.count("2025-10-26 02:00:00") == 2


def test_an_outside_project_builds_against_the_installed_package(tmp_path, founding_output):
    run(CMAKE, "--install", BUILD, "--prefix", tmp_path / "staged")
    prefix = (tmp_path / "staged").rename(tmp_path / "moved")
    for header in prefix.glob("include/**/*.h"):
        for library in ("absl", "arrow", "fmt", "parquet", "re2", "utf8proc"):
            assert f"#include <{library}" not in header.read_text(encoding="utf-8"), header
    assert (prefix / "share/doc/frazil/LICENSE").exists()
    installed = next(prefix.glob("lib*/libfrazil.so"))
    assert re.search(r"SONAME +libfrazil\.so\.\d+\.\d+\n", run("objdump", "-p", installed))
    exported = run("nm", "--dynamic", "--defined-only", "--demangle", installed)
    assert "typeinfo for frazil::ComputeError" in exported
    assert "frazil::Grouper::" not in exported

    project = shutil.copytree(ROOT / "examples/cpp", tmp_path / "project")
    manual = (ROOT / "docs/cpp.md").read_text(encoding="utf-8")
    (project / "manual.cpp").write_text(manual.split("```cpp")[1].split("```")[0], encoding="utf-8")
    with open(project / "CMakeLists.txt", "a", encoding="utf-8") as lists:
        lists.write(
            "add_executable(manual manual.cpp)\ntarget_link_libraries(manual frazil::frazil)"
        )
    run(CMAKE, "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", project / "build")
    assert_loads_only_from(project / "build/founding_queries", prefix)
    # Only Python knows the line that built a step.
    expected = re.sub(r"\nIn the step built at .*\n", "", founding_output)
    assert run(project / "build/founding_queries", tmp_path) == expected
    visits = run(sys.executable, ROOT / "examples/visits.py", tmp_path)
    assert "/shoes" in visits and run(project / "build/visits", cwd=tmp_path) == visits
    assert "west sold the most" in run(project / "build/manual", cwd=tmp_path)


def test_the_wheel_contents_need_no_other_package(tmp_path, founding_output):
    packages = tmp_path / "packages"
    ignored = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(ROOT / "python/frazil", packages / "frazil", ignore=ignored)
    run(CMAKE, "--install", BUILD, "--component", "python", "--prefix", packages)
    assert_loads_only_from(next(packages.glob("frazil/_core.*.so")), packages)
    assert [path.is_symlink() for path in packages.glob("frazil/libfrazil*")] == [False]
    for library in ("arrow", "libre2", "nanobind"):
        assert list((packages / "frazil/licenses" / library).iterdir())

    venv.create(tmp_path / "bare")
    script = ROOT / "examples/founding_queries.py"
    output = run(tmp_path / "bare/bin/python", script, python_path=packages, cwd=tmp_path)
    assert output == founding_output


def test_importing_frazil_imports_no_other_library():
    script = "import sys, frazil; print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", script).split())
    assert not loaded & {"numpy", "pandas", "pyarrow", "polars"}
    assert not loaded & {"asyncio", "inspect", "subprocess"}, "these are slow to import"
