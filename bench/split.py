#!/usr/bin/env python3
"""Holds the split that is predicted to within 5% of the best that a sweep finds."""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

from rows import Row, race, report

MOST_OVER_BEST = 1.05
PROBLEMS = ["nbody", "nbody n=262144", "gemm", "mandelbrot"]


def interval_of(pair: dict[str, Any]) -> str:
    return f"{pair['ratio']:.3f}× ({pair['low']:.3f} to {pair['high']:.3f})"


def shares_of(split: dict[str, Any], deal: dict[str, Any]) -> str:
    shares = zip(split["race"]["lanes"], deal["units"])
    return " + ".join(f"{units / split['units']:.1%} {lane['api']}" for lane, units in shares if units)


def rows_of_split(what: str, split: dict[str, Any]) -> Iterator[Row]:
    best = split["over_best"]
    if not best:
        yield Row(f"{what}: over the sweep's best", "not measured", f"{MOST_OVER_BEST}×", False)
        return
    predicted, least = (split["deals"][best[end]] for end in "ab")
    is_unclear = best["low"] <= MOST_OVER_BEST < best["high"]
    doubt = ", which is too wide to tell: raise --budget" if is_unclear else ""
    yield Row(
        f"{what}: the prediction, {shares_of(split, predicted)}, over the sweep's best",
        f"{interval_of(best)}{doubt}; the least time was with {shares_of(split, least)}",
        f"{MOST_OVER_BEST}×",
        best["high"] <= MOST_OVER_BEST,
    )
    for key, rival in (("over_alone", "the best lane alone"), ("over_resident", "no transfers")):
        if pair := split[key]:
            ours, theirs = (1e3 * split["deals"][pair[end]]["seconds"] for end in "ab")
            yield Row(
                f"{what}: the split over {rival}",
                f"{interval_of(pair)}, {ours:.3g} / {theirs:.3g} ms",
            )


def sweeps(options: argparse.Namespace) -> Iterator[Row]:
    for apis in options.apis:
        for problem in options.problems:
            words = [*problem.split(), "--api", apis]
            results = race(options, "split", *words, "--sweep", "--budget", options.budget)
            for split in results["splits"]:
                doubt = " (disturbed)" if split["race"]["disturbed"] else ""
                yield from rows_of_split(f"`{' '.join(words)}`{doubt}", split)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apis", nargs="+", default=["cuda"], help="each is a list for --api")
    parser.add_argument("--problems", nargs="+", default=PROBLEMS)
    parser.add_argument("--budget", default="8", help="seconds for each sweep")
    return report(parser, {"sweeps": sweeps})


if __name__ == "__main__":
    sys.exit(main())
