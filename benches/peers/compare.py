"""Runs the peers beside us, and prints Markdown tables. `cargo xtask peers` calls it."""

import argparse
import os
import subprocess
import time
from functools import partial
from pathlib import Path

# The libraries size their thread pools as they load, so the process takes one core first.
ALL_CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {min(ALL_CORES)})

import numpy as np

import classes
import constrained
import fits
import kernel
import plots
import problems
import solvers
import tables
import trees


def kernels(binary: str) -> None:
    kernel.compare(binary)
    print()
    kernel.compare_single(binary)


def threads(binaries: Path, folder: Path | None) -> None:
    def reproduce(count: int) -> float:
        start = time.perf_counter()
        command = [str(binaries / "xtask"), "reproduce", "--json", "--replicates", "2", "--threads", str(count)]
        subprocess.check_output(command)
        return time.perf_counter() - start

    os.sched_setaffinity(0, ALL_CORES)
    kernel.scaling(str(binaries / "kernel"))
    one, two = np.min([[reproduce(1), reproduce(2)] for _ in range(kernel.ROUNDS)], axis=0)
    print(f"| `reproduce` | | {one / two:.2f} |")
    if folder:
        shared, separate = tables.speed_ups(binaries / "quasinorm", folder)
        print(f"| `fit`, over all the tables | | {shared:.2f} |\n| two separate fits at once | | {separate:.2f} |")
    os.sched_setaffinity(0, {min(ALL_CORES)})


def teacher(binaries: Path, seeds: int, plot: Path | None) -> None:
    methods = {name: fits.peer(trainer) for name, trainer in fits.FOR_TEACHERS.items()}
    methods |= {
        f"quasinorm, {effort}": partial(fits.ours, binaries / "quasinorm", effort) for effort in ("quick", "normal")
    }
    scores = np.array([[method(problems.teacher(seed)) for method in methods.values()] for seed in range(seeds)])

    print("| Method | Mean error | Median error | CPU s a fit |\n|---|---|---|---|")
    points = {}
    for name, (errors, times) in zip(methods, scores.transpose(1, 2, 0), strict=True):
        print(f"| {name} | {errors.mean():.3g} | {np.median(errors):.3g} | {times.mean():.2f} |")
        points[name] = (times.mean(), errors.mean())
    if plot:
        plots.error_against_time(plot, f"{seeds} teacher problems", "mean test error", "log", points)


def all_solvers(binaries: Path, nist: Path | None) -> None:
    constrained.compare(binaries / "constrained")
    if nist:
        print()
        solvers.compare(binaries / "solvers", nist)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path)
    parser.add_argument("suites", nargs="*")
    parser.add_argument("--seeds", type=int, required=True)
    parser.add_argument("--splits", type=int, required=True)
    parser.add_argument("--rows", type=int, nargs="+", required=True)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--classes", type=Path)
    parser.add_argument("--nist", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    binaries = arguments.binaries.resolve()
    suites = {
        "kernel": lambda: kernels(str(binaries / "kernel")),
        "trees": lambda: trees.compare(binaries / "trees"),
        "threads": lambda: threads(binaries, arguments.data),
        "teacher": lambda: teacher(binaries, arguments.seeds, arguments.plot),
        "tables": lambda: tables.compare(binaries / "quasinorm", arguments.data, arguments.splits, arguments.plot),
        "classes": lambda: classes.compare(binaries / "quasinorm", arguments.classes, arguments.splits),
        "large": lambda: tables.large(binaries / "quasinorm", arguments.rows),
        "solvers": lambda: all_solvers(binaries, arguments.nist),
    }
    applies = {"large": False, "tables": arguments.data, "classes": arguments.classes}
    for name in arguments.suites or [name for name in suites if applies.get(name, True)]:
        print(f"\n## {name}\n", flush=True)
        suites[name]()


if __name__ == "__main__":
    main()
