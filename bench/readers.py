#!/usr/bin/env python3
"""Holds each reader to linear growth, and to a quick refusal past its limits.

Prints two Markdown tables of processor time and peak memory, and exits with 1 if a row misses.
In the texts below, «...» is repeated, @ counts its turns from 0 and @@ from 1, and § is their number.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

GROWTH = 10
MOST_GROWTH = 20  # the larger input no longer fits the caches
MOST_REFUSAL_SECONDS = 2
MOST_REFUSAL_BYTES = 500e6
MIB, GIB = 1 << 20, 1 << 30


class Case(NamedTuple):
    reader: str
    name: str
    extension: str
    turns: int
    text: str
    refusal: str = ""  # a part of its message
    size_bytes: int = 0  # that the file is stretched to, with a hole


class Cost(NamedTuple):
    seconds: float
    size_bytes: int


CUDA = "__global__ void k(float *a, int n) { int i = threadIdx.x; "
OPENCL = "kernel void k(global float *a, int n) { int i = get_global_id(0); "
JOB = "k.cu\n--global 64\n"
MARKET = "%%MatrixMarket matrix coordinate real general\n"
LANE = '{"api":"cuda","device":0,"status":"ok","seconds":1}'
RACE = '{"workload":"w@","lanes":[' + LANE + "]}"
RESULTS = '{"schema":1,"devices":[{"id":0,"kind":"gpu"}],'
OVERLOADS = "«struct s@ { int v; }; __device__ int f(s@ x) { return x.v; }\n»"
DOUBLINGS = "#define M0 a[0]++;\n«#define M@@ M@ M@\n»"
NPY = "\x93NUMPY\2\0\0\0\0\0{'fortran_order': False, "  # write() fills in the header's length

SHAPES = [
    Case("kernel", "names", "cu", 2000, CUDA + "«float x@ = a[@]; a[i] += x@;\n»}"),
    Case("kernel", "one line", "cl", 2000, OPENCL + "«a[i] += a[@] * n;»}"),
    Case("kernel", "members", "cu", 2000, "struct s { «int m@;» };" + CUDA + "s v; «v.m@ = n;»}"),
    Case("kernel", "macros", "cl", 4000, "«#define M@ @\n»" + OPENCL + "«a[i] += M@;\n»}"),
    Case("kernel", "host code", "cu", 2000, CUDA + "}«void h@() { k<<<1, @>>>(0, 0); }\n»"),
    Case("kernel", "nested #if", "cl", 20000, "«#if 1\n»" + OPENCL + "}\n«#endif\n»"),
    Case("kernel", "nested blocks", "cl", 40, OPENCL + "«if (n > @) { a[i]++;»«}»}"),
    Case("kernel", "deep in blocks", "cl", 1000, OPENCL + "{" * 400 + "«a[i]++;»" + "}" * 401),
    Case("job", "comments", "job", 20000, JOB + "n=1\na=zero[1]\n«# x\n»"),
    Case("job", "one list", "job", 3000, JOB + "n=1\na={«B,»1}"),
    Case("job", "sweep", "job", 99, JOB + "n=«@*B,»1\na=zero[1]"),
    Case("job", "macros", "job", 19, JOB + "n=1\na=zero[1]\n«-DM@=1\n»"),
    Case("matrix", "rows", "mtx", 200000, MARKET + "§ § §\n«@@ @@ 1.5\n»"),
    Case("matrix", "one row", "mtx", 200000, MARKET + "1 § §\n«1 @@ 1.5\n»"),
    Case("matrix", "one entry, repeated", "mtx", 200000, MARKET + "§ § §\n«1 1 1.5\n»"),
    Case("matrix", "CSV list", "csv", 50000, "i,j,v\n«@,@,1\n»"),
    Case("graph", "DIMACS", "gr", 200000, "p sp § §\n«a @@ 1 2\n»"),
    Case("graph", "ids", "txt", 30000, "«@ @@ 1\n»"),
    Case("graph", "names", "txt", 20000, "«a@ b@ {'weight': 2}\n»"),
    Case("table", "rows", "csv", 50000, 'name,x,y,z\n«"a\nb",1.5,@,3\n»'),
    Case("table", "columns", "csv", 6000, "x,y,z«,c@»\n1,2,3«,4»\n"),
    Case("array", "rows", "csv", 50000, "«1.5;@;3\n»"),
    Case("array", "one line", "txt", 100000, "«@ »"),
    Case("array", "numbers", "npy", 10**6, NPY + "'descr': '<i2', 'shape': (§,)}\n«ab»"),
    Case("array", "text picture", "pgm", 500000, "P2 § 1 255\n«17 »"),
    Case("array", "binary picture", "ppm", 500000, "P6 1 § 255\n«abc»"),
    Case("results", "races", "json", 2000, RESULTS + '"races":[«' + RACE + ",»" + RACE + "]}"),
    Case("results", "unknown fields", "json", 50000, RESULTS + '«"k@":[[1]],»"races":[]}'),
    Case("results", "one string", "json", 10**6, RESULTS + '"x":"«abc»","races":[]}'),
    Case("cache", "names", "json", 20000, '{"format":1,"tuning":{"winner":{«"k@":"1",»"z":"1"}}}', "key"),
]

LIMITS = [
    Case("kernel", "size", "cl", 0, OPENCL, "limit of 8 MiB", 8 * MIB + 1),
    Case("kernel", "tokens", "cl", 40, DOUBLINGS + OPENCL + "M§}", "4000000 tokens"),
    Case("kernel", "includes", "cl", 0, '#include "input.cl"\n', "64 deep"),
    Case("kernel", "brackets", "cl", 10**5, OPENCL + "a[0] = «(»1«)»;}", "1000 deep"),
    Case("kernel", "operators", "cu", 10**5, CUDA + "a[0] = «n+»1;}", "1000 deep"),
    Case("kernel", "labels", "cl", 2000, OPENCL + "«if (a[@] > 0) goto l@; a[i]++; l@:;»}", "1000 labels"),
    Case("kernel", "overloads", "cu", 3000, OVERLOADS + CUDA + "«a[i] += f(s@{1});»}", "4000000 tries"),
    Case(
        "kernel", "templates", "cu", 0,
        "template <int N> __device__ void f() { if (N < 1 << 28) { f<2 * N>(); f<2 * N + 1>(); } }"
        + CUDA + "f<1>();}", "20000 instances",
    ),
    Case(
        "kernel", "constexpr", "cu", 0,
        "constexpr int f() { for (;;) {} return 0; }" + CUDA + "constexpr int m = f();}", "1000000 steps",
    ),
    Case("kernel", "array", "cl", 0, OPENCL + "float t[1 << 30] = {1};}", "16 MiB"),
    Case("job", "size", "job", 0, JOB, "limit of 1 MiB", MIB + 1),
    Case("job", "line", "job", 10**5, JOB + "n=«1»", "65536 bytes"),
    Case("job", "names", "job", 10**4, JOB + "«n@=1\n»", "200 names"),
    Case("job", "path", "job", 30000, "«a:»", "neither a file"),
    Case("job", "terms", "job", 30000, JOB + "a=zero[1]\nn=«1+»1", "256 terms"),
    Case("job", "brackets", "job", 30000, JOB + "a=zero[1]\nn=«(»1«)»", "64 deep"),
    Case("job", "sweep", "job", 5000, JOB + "a=zero[1]\nn=«@*B,»1", "1,000 problems"),
    Case("job", "steps", "job", 0, JOB + "n=1\na=zero[1]\nrepeat 1e9\nlaunch k\nend", "1000000"),
    Case("matrix", "rows", "mtx", 0, MARKET + "3000000000 1 1\n1 1 1\n", "2,147,483,647"),
    Case("matrix", "line", "mtx", 2 * MIB, MARKET + "1 1 1\n1 1« »1\n", "limit of 1 MiB"),
    Case("graph", "size", "txt", MIB, "«1 2\n»", "limit of 1 GiB", GIB + 1),
    Case("table", "size", "csv", 0, "1,2,3\n", "limit of 1 GiB", GIB + 1),
    Case("table", "cells", "csv", 10**6, "«1,»", "65,536 cells"),
    Case("table", "titles", "csv", 10**6, "«title\n»", "10000 lines"),
    Case("table", "digits", "csv", 10**6, "x,y,z\n1,2,0.«1»", "400 characters"),
    Case("array", "size", "npy", 0, "", "limit of 16 GiB", 16 * GIB + 1),
    Case("array", "fields", "npy", 0, NPY + "'descr': [('a', 'i1', (999999999,))]}\n", "65,536"),
    Case("array", "nesting", "npy", 10**5, NPY + "'descr': «[('a', »\n", "16 deep"),
    Case("array", "pixels", "pgm", 0, "P5 100000 100000 255\n", "268,435,456"),
    Case("results", "size", "json", 0, "{", "limit of 256 MiB", 256 * MIB + 1),
    Case("results", "races", "json", 10**6, RESULTS + '"races":[«{},»{}]}', "50,000"),
    Case("results", "objects", "json", 10**7, RESULTS + '"x":[«{},»{}]}', "5,000,000"),
    Case("results", "nesting", "json", 10**6, "«[»", "depth"),
]


def repeat(part: str, turns: int) -> str:
    if "@" not in part:
        return part * turns
    return "".join(part.replace("@@", str(k + 1)).replace("@", str(k)) for k in range(turns))


def write(case: Case, turns: int, folder: Path) -> Path:
    text = re.sub("«(.*?)»", lambda part: repeat(part[1], turns), case.text, flags=re.DOTALL)
    data = text.replace("§", str(turns)).encode("latin-1")
    if text.startswith(NPY):
        data = data[:8] + struct.pack("<I", data.index(b"\n") - 11) + data[12:]
    path = folder / f"input.{case.extension}"
    path.write_bytes(data)
    os.truncate(path, case.size_bytes or len(data))
    return path


def measure(options: argparse.Namespace, case: Case, path: Path) -> Cost:
    costs = []
    for _ in range(options.repeats):
        command = [options.program, case.reader, str(path)]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        seconds, size_bytes, message = output.decode(errors="replace").split(" ", 2)
        if case.refusal not in message or bool(case.refusal) != bool(message.strip()):
            sys.exit(f"{case.reader}, {case.name}: the answer is '{message.strip()}'")
        costs.append(Cost(float(seconds), int(size_bytes)))
    return min(costs)


def print_row(case: Case, figures: str, met: bool) -> bool:
    print(f"| {case.reader} | {case.name} | {figures} | {'yes' if met else 'no'} |", flush=True)
    return met


def show(cost: Cost) -> str:
    return f"{1000 * cost.seconds:.1f} ms | {cost.size_bytes / 1e6:.1f} MB"


def check_growth(options: argparse.Namespace, case: Case, folder: Path) -> bool:
    small, large = (
        measure(options, case, write(case, turns, folder))
        for turns in (case.turns, GROWTH * case.turns)
    )
    time, memory = large.seconds / small.seconds, large.size_bytes / small.size_bytes
    figures = f"{show(small)} | {time:.1f}× | {memory:.1f}×"
    return print_row(case, figures, max(time, memory) <= MOST_GROWTH)


def check_refusal(options: argparse.Namespace, case: Case, folder: Path) -> bool:
    cost = measure(options, case, write(case, case.turns, folder))
    met = cost.seconds <= MOST_REFUSAL_SECONDS and cost.size_bytes <= MOST_REFUSAL_BYTES
    return print_row(case, show(cost), met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bench/bench_read")
    parser.add_argument("--repeats", type=int, default=3, help="runs of which the best counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "k.cu").write_text("#define B 2\n" + CUDA + "a[n] = B; }", encoding="utf-8")
        print(f"| reader | shape | time | memory | time at {GROWTH}× | memory at {GROWTH}× | met |")
        print("|---|---|--:|--:|--:|--:|---|")
        met = [check_growth(options, case, folder) for case in SHAPES]
        print("\n| reader | past the limit of | time | memory | met |\n|---|---|--:|--:|---|")
        met += [check_refusal(options, case, folder) for case in LIMITS]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
