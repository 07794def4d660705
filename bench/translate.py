#!/usr/bin/env python3
"""Times `kernelrace translate` on dense sources of several shapes, all of which the kernel reaches.

Prints one Markdown table of the best wall times, from the process's start to its end.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

LINES = 5000
GROWTH = 10
MOST_MILLISECONDS = 100
TARGETS = ("cuda", "opencl", "glsl", "vulkan")
CHAIN_CALLS = 100
USES_OF_AN_INSTANCE = 4


class Language(NamedTuple):
    name: str
    extension: str
    kernel: str  # up to its first statement
    function: str  # what stands before a helper
    pointer: str  # to the kernel's buffer


CUDA = Language(
    "CUDA", "cu", "__global__ void k(float *a, int n) { int i = threadIdx.x;", "__device__", "float *"
)
OPENCL = Language(
    "OpenCL",
    "cl",
    "kernel void k(global float *a, int n) { int i = get_global_id(0);",
    "static",
    "global float *",
)


def one_function(language: Language, lines: int) -> Iterator[str]:
    yield language.kernel
    for k in range(lines):
        yield f"float x{k} = a[i + {k}] * 2.0f + sqrt(a[n % 3]); if (x{k} > 1) a[i] += x{k};"
    yield "}"


def small_functions(language: Language, lines: int) -> Iterator[str]:
    for k in range(lines // 2):
        heading = f"{language.function} float f{k}({language.pointer}p, int j)"
        yield f"{heading} {{ return j > {k} ? p[j] * {k}.5f : fabs(p[j + 1]); }}"
    yield language.kernel
    for k in range(lines // 2):
        yield f"if (n > {k}) a[i] += f{k}(a + {k}, i) * 0.5f;"
    yield "}"


def call_chains(language: Language, lines: int) -> Iterator[str]:
    for k in range(lines):
        rest = f"f{k - 1}(p + 1, j)" if k % CHAIN_CALLS else "p[0]"
        heading = f"{language.function} float f{k}({language.pointer}p, int j)"
        yield f"{heading} {{ p[j] += {k}; return {rest} * 0.5f; }}"
    yield language.kernel
    for k in range(CHAIN_CALLS - 1, lines, CHAIN_CALLS):
        yield f"a[i] += f{k}(a, n);"
    yield "}"


def structs_and_macros(language: Language, lines: int) -> Iterator[str]:
    for k in range(lines // 3):
        yield f"typedef struct {{ float x; int count; float w[{k % 4 + 1}]; }} s{k};"
        yield f"#define MIX{k}(s, t) ((s).x * (t) + (s).w[0] * {k})"
    yield language.kernel
    for k in range(lines // 3):
        yield f"s{k} v{k} = {{a[i], n, {{a[{k}]}}}}; a[i + v{k}.count] = MIX{k}(v{k}, a[n]);"
    yield "}"


def templates(language: Language, lines: int) -> Iterator[str]:
    yield "template <typename T, int N> struct box {"
    yield "T v; __device__ T scaled(T by) const { return v * by + N; } };"
    yield language.kernel
    for k in range(lines):
        yield f"a[i + {k}] += box<float, {k // USES_OF_AN_INSTANCE}>{{a[n]}}.scaled(2.0f);"
    yield "}"


Shape = Callable[[Language, int], Iterator[str]]
SHAPES: dict[str, Shape] = {
    shape.__name__: shape
    for shape in (one_function, small_functions, call_chains, structs_and_macros, templates)
}


def write_source(folder: Path, shape: Shape, language: Language, lines: int) -> Path:
    path = folder / f"{shape.__name__}_{lines}.{language.extension}"
    path.write_text("\n".join(shape(language, lines)) + "\n", encoding="utf-8")
    return path


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed: {done.stderr.decode(errors='replace')}")
    return 1000 * seconds


def best_milliseconds(options: argparse.Namespace, path: Path, target: str) -> float:
    command = [options.kernelrace, "translate", str(path), "--to", target]
    return min(milliseconds(command) for _ in range(options.repeats))


def report(options: argparse.Namespace, folder: Path, shape: Shape, language: Language) -> bool:
    """Prints a row for each target, and tells whether all of them met the figure."""
    paths = [write_source(folder, shape, language, lines) for lines in (LINES, GROWTH * LINES)]
    source = f"{shape.__name__.replace('_', ' ')}, {language.name}"
    all_met = True
    for target in TARGETS:
        small, large = (best_milliseconds(options, path, target) for path in paths)
        met = small < MOST_MILLISECONDS
        all_met &= met
        print(
            f"| {source} | {target} | {small:.0f} ms | {MOST_MILLISECONDS} ms"
            f" | {'yes' if met else 'no'} | {large:.0f} ms ({large / small:.1f}×) |",
            flush=True,
        )
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelrace", default="build/kernelrace")
    parser.add_argument("--repeats", type=int, default=5, help="runs of which the best counts")
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    options = parser.parse_args()

    print(f"| source | to | {LINES:,} lines | target | met | {GROWTH * LINES:,} lines |")
    print("|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for shape in (SHAPES[name] for name in options.only):
            for language in (CUDA,) if shape is templates else (CUDA, OPENCL):
                missed |= not report(options, Path(folder), shape, language)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
