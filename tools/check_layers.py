"""Checks the library's structure: the order of its folders, its portability and its exports."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = (
    "base", "platform", "memory", "text", "time", "context", "parallel", "column", "arrow", "store",
    "algorithm", "syntax", "function", "expr", "runtime", "plan", "frontend", "optimizer",
    "operator", "fs", "io", "serial", "engine", "cluster", "display", "api",
)  # fmt: skip

# Headers that are slow to compile, or that C++ users must not need, and who may include them.
CONFINED = {
    "arrow": ("arrow", "fs", "io"), "parquet": ("io",), "hwy": ("platform",), "nanobind": (),
    "binding": (),
}  # fmt: skip

INCLUDE = re.compile(r'^#include [<"](\w+)/(?:(\w+)/)?', re.MULTILINE)


TYPE_DEFINITION = re.compile(
    r"^(?:class|struct|enum class) (?:\[\[nodiscard\]\] )?(?:FRAZIL_EXPORT )?"
    r"(\w+)(?: final)? (?:\{|: )",
    re.MULTILINE,
)
NAMESPACE = re.compile(r"^namespace ([\w:]+)", re.MULTILINE)

# Headers and names that are particular to Linux, glibc or x86, which only `platform` may use.
UNPORTABLE = re.compile(
    r"""<(?:\w*intrin|cpuid|malloc|sched|endian|(?:linux|asm)/\w+)\.h>
    | <sys/(?:auxv|epoll|eventfd|inotify|prctl|random|sendfile|statfs|syscall|sysinfo|vfs|xattr)\.h>
    | "/(?:proc|sys)/
    | \b(?:_mm\d*_\w+|__m(?:64|128|256|512)\w*|_p(?:ext|dep)_u\d+|__builtin_(?:ia32|cpu)_\w+)
    | \b(?:__(?:linux|x86_64|SSE\w*|AVX\w*|BMI\w*|GLIBC|asm)__|FRAZIL_X86|FRAZIL_AVX\d+)
    | \b(?:\w+_avx\d+|Avx2\w+)\b | \basm\b | (?:gnu::|__attribute__\(\()target\b
    | \b(?:MADV_\w+|MREMAP_\w+|MAP_(?:HUGE\w+|POPULATE|NORESERVE)|O_(?:TMPFILE|DIRECT|PATH|NOATIME)
        |FALLOC_\w+|RENAME_\w+|FUTEX_\w+|CPU_(?:COUNT|SET)|SYS_\w+)\b
    | (?<![\w.>])(?:madvise|mremap|sched_[gs]etaffinity|malloc_(?:trim|usable_size)|mallopt|syscall
        |prctl|fallocate|sync_file_range|renameat2|copy_file_range|sendfile|statx|f?statfs|getauxval
        |p(?:read|write)v2?|memfd_create|getpagesize|pthread_\w+_np|[fl]?(?:get|set|list)xattr)\(
    """,
    re.VERBOSE,
)

# These and what they include are installed; see cmake/install_steps.cmake.
PUBLIC_HEADERS = ("frazil.h", "cluster/distributed_query.h")
# Formatted code starts a top-level declaration in the first column, and a member in the third.
BODILESS_FUNCTION = (
    r"(?!(?:inline|constexpr|using|template|static_assert|FRAZIL_DEFINE_ERROR)\b)"
    r"[\w~\[][^\n(={]*?(?:operator[^\w\s(]+)?\((?!\*)(?:[^;\n]|(?<!\{)\n {4})*\)"
    r"(?: const)?(?: noexcept)?;"
)
FUNCTION = re.compile(rf"^(?<!>\n){BODILESS_FUNCTION}", re.MULTILINE)
CLASS = re.compile(r"^(?:class|struct) [^;\n]*\{\n(?:(?: .*)?\n)*?\};", re.MULTILINE)
COMPILED_MEMBER = re.compile(rf"^  {BODILESS_FUNCTION}|\b(?:virtual|override)\b", re.MULTILINE)


def public_headers(root: Path) -> set[Path]:
    """The headers that are installed."""
    found: set[Path] = set()
    pending = list(PUBLIC_HEADERS)
    while pending:
        if (path := root / pending.pop()) not in found:
            found.add(path)
            pending += re.findall(r'#include "frazil/(.+)"', path.read_text(encoding="utf-8"))
    return found


def unexported(text: str) -> list[str]:
    """The first line of each declaration that is defined in the library but lacks the macro."""
    text = re.sub(r" *//.*", "", text)
    # The formatter may break a long declaration after its return type.
    text = re.sub(r"(FRAZIL_EXPORT [^\n(;{]*)\n", r"\1 ", text)
    # A call in a body of one line would pass for a declaration.
    text = re.sub(r"\)(?: const)? \{ .* \}$", ") {}", text, flags=re.MULTILINE)
    classes = [body for body in CLASS.findall(text) if COMPILED_MEMBER.search(body)]
    lines = [declaration.splitlines()[0] for declaration in FUNCTION.findall(text) + classes]
    return [line for line in lines if "FRAZIL_EXPORT" not in line]


def unportable_uses(sources: Path) -> Iterator[str]:
    """A message for each use, outside `platform`, of what only Linux or x86 has."""
    for path in sorted([*sources.rglob("*.h"), *sources.rglob("*.cpp")]):
        if path.parent.name != "platform":
            code = re.sub(r"(?:^| )//.*", "", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
            for use in sorted(set(UNPORTABLE.findall(code))):
                yield f"{path}: {use} belongs in platform, beside a portable version"


def repeated_types(root: Path) -> Iterator[str]:
    """A message for each type that two headers define, which the linker would take for one."""
    homes: dict[tuple[str, str], Path] = {}
    for path in sorted(root.rglob("*.h")):
        text = path.read_text(encoding="utf-8")
        namespace = "::".join(NAMESPACE.findall(text))
        for name in TYPE_DEFINITION.findall(text):
            if homes.setdefault((namespace, name), path) != path:
                yield f"{path}: {name} is also defined in {homes[namespace, name]}"


def faults(root: Path) -> Iterator[str]:
    """A message for each breach of the rules."""
    yield from repeated_types(root)
    yield from unportable_uses(root.parent)
    for path in sorted(public_headers(root)):
        for line in unexported(path.read_text(encoding="utf-8")):
            yield f"{path}: the header is installed, so this needs FRAZIL_EXPORT: {line}"
    for path in sorted(root.glob("*/**/*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        layer = path.relative_to(root).parts[0]
        if layer not in LAYERS:
            yield f"{path}: the folder {layer} has no place among the layers"
            continue
        if not path.name.endswith("config.cpp") and "/config.h" in path.read_text(encoding="utf-8"):
            yield f"{path}: the engine reads `settings()`, the running query's copy, and not Config"
        for library, folder in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if library == "frazil" and folder not in LAYERS[: LAYERS.index(layer) + 1]:
                yield f"{path}: {layer} may not include {folder or 'frazil.h'}, which is above it"
            elif layer not in CONFINED.get(library, (layer,)):
                yield f"{path}: {layer} may not include {library}'s headers"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src/frazil")) or None)
