#!/usr/bin/env python3
"""Holds `kernelrace-mpi scale` to its targets, on one machine with a GPU and 8 cores or more.

Only `alone` and `sharing` use the GPU. Where a ratio of `alone` is near its bound, raise --repeats.
"""

import argparse
import shlex
import statistics
import sys
from collections.abc import Iterator
from typing import Any

from rows import Row, race, report, results_of

LEAST_EFFICIENCY = 0.85
MOST_OVER_RUN = 1.05
WORKLOADS = ["nbody", "cg"]

# For the parts on OpenMP, in which every rank would otherwise start every driver to list it.
ONE_THREAD_AND_NO_DRIVERS = {
    "OMP_NUM_THREADS": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "OCL_ICD_VENDORS": "/nonexistent",
    "VK_ICD_FILENAMES": "/nonexistent",
    "VK_DRIVER_FILES": "/nonexistent",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent",
}


def scale(
    options: argparse.Namespace, ranks: int, *words: str, **variables: str
) -> list[dict[str, Any]]:
    launcher = [*shlex.split(options.mpirun), "-n", str(ranks), f"{options.kernelrace}-mpi"]
    return list(results_of(options, [*launcher, "scale", *words], **variables)["scalings"])


def measured(scaling: dict[str, Any], kind: str) -> dict[int, dict[str, Any]]:
    return {row["ranks"]: row for row in scaling[kind] if row["measured"]}


def efficiency(options: argparse.Namespace) -> Iterator[Row]:
    words = ("nbody", f"n={options.bodies}", "--api", "openmp", "--ranks", f"1,{options.ranks}")
    (scaling,) = scale(options, options.ranks, *words, "--budget", "12", **ONE_THREAD_AND_NO_DRIVERS)
    what = f"`nbody n={options.bodies}` on OpenMP, {options.ranks} ranks of one thread"
    for kind in ("strong", "weak"):
        share = measured(scaling, kind)[options.ranks]["efficiency"]
        if not share:
            yield Row(f"{what}: {kind}", "no figure", "", False)
            continue
        figure = f"{share['value']:.1%} ({share['low']:.1%} to {share['high']:.1%})"
        if kind == "strong":
            met = share["value"] >= LEAST_EFFICIENCY
            yield Row(f"{what}: strong", figure, f"{LEAST_EFFICIENCY:.0%}", met)
        else:
            yield Row(f"{what}: weak", figure)
    for warning in scaling["warnings"]:
        yield Row("a warning", warning)


def alone(options: argparse.Namespace) -> Iterator[Row]:
    """The two commands take turns, and each counts by the median of its repeats."""
    for workload in WORKLOADS:
        words = (workload, "--api", ",".join(options.apis), "--device", "0", "--budget", "1")
        plain: dict[str, list[float]] = {api: [] for api in options.apis}
        ranked: dict[str, list[float]] = {api: [] for api in options.apis}
        for _ in range(options.repeats):
            for lane in race(options, "run", *words)["races"][0]["lanes"]:
                if lane["status"] == "ok":
                    plain[lane["api"]].append(lane["seconds"] / (lane["iterations"] or 1))
            for scaling in scale(options, 1, *words):
                ranked[scaling["api"]].append(measured(scaling, "strong")[1]["seconds"])
        for api in options.apis:
            if not plain[api]:
                yield Row(f"`{workload}` on {api}", "`run` has no figure", "", False)
                continue
            ours, theirs = (1e6 * statistics.median(each[api]) for each in (ranked, plain))
            yield Row(
                f"`{workload}` on {api}: the time of one rank over that of `run`",
                f"{ours / theirs:.3f}× ({ours:,.1f} / {theirs:,.1f} us)",
                f"{MOST_OVER_RUN}×",
                1 / MOST_OVER_RUN <= ours / theirs <= MOST_OVER_RUN,
            )


def sharing(options: argparse.Namespace) -> Iterator[Row]:
    """The sizes do not divide evenly. A job with a wrong point fails, and so is a miss."""
    for problem in options.shared:
        words = (*problem.split(), "--api", ",".join(options.apis), "--device", "0")
        for scaling in scale(options, 2, *words, "--ranks", "2", "--budget", "0.05"):
            points = scaling["points"]
            right = [each for each in points if each["rechecked"] and each["devices"] == 1]
            error = max(each["error"] or 0 for each in points)
            yield Row(
                f"`{problem}` on {scaling['api']}: two ranks on one {scaling['members'][0]['device']}",
                f"{len(right)} of {len(points)} points shared it and were right, to {error:.1e}",
                "all",
                len(right) == len(points),
            )


def memory(options: argparse.Namespace) -> Iterator[Row]:
    """A loose tolerance keeps the solves short, and changes no buffer."""
    counts = ",".join(str(1 << power) for power in range(options.ranks.bit_length()))
    words = ("cg", f"grid={options.grid}", "tolerance=0.1", "--api", "openmp", "--ranks", counts)
    (scaling,) = scale(options, options.ranks, *words, "--budget", "0.1", **ONE_THREAD_AND_NO_DRIVERS)
    strong = [point for point in scaling["points"] if point["growth"] == 1]
    for field in ("held_bytes", "resident_bytes", "peak_resident_bytes"):
        sizes = [max(rank[field] or 0 for rank in point["by_rank"]) for point in strong]
        what = f"`cg grid={options.grid}`: a rank's most `{field}` on {counts} ranks"
        if all(sizes):
            falls = all(after < before for before, after in zip(sizes, sizes[1:]))
            yield Row(what, ", ".join(f"{size / 2**20:.0f}" for size in sizes) + " MiB", "falls", falls)
        else:
            yield Row(what, "this system does not tell it")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpirun", default="mpirun --bind-to none", help="with its options")
    parser.add_argument("--apis", nargs="+", default=["cuda"], help="for `alone` and `sharing`")
    parser.add_argument("--ranks", type=int, default=8, help="for `efficiency` and `memory`")
    parser.add_argument("--bodies", type=int, default=32768, help="for `efficiency`")
    parser.add_argument("--repeats", type=int, default=1, help="for `alone`")
    parser.add_argument("--shared", nargs="+", default=["nbody n=10007", "cg grid=21"])
    parser.add_argument("--grid", type=int, default=64, help="for `memory`")
    return report(parser, {part.__name__: part for part in (efficiency, alone, sharing, memory)})


if __name__ == "__main__":
    sys.exit(main())
