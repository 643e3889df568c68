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

import matplotlib.pyplot as plt
import numpy as np

import fits
import kernel
import problems


def threads(binaries: Path) -> None:
    def reproduce(count: int) -> float:
        start = time.perf_counter()
        command = [str(binaries / "xtask"), "reproduce", "--json", "--replicates", "2", "--threads", str(count)]
        subprocess.check_output(command)
        return time.perf_counter() - start

    os.sched_setaffinity(0, ALL_CORES)
    kernel.scaling(str(binaries / "kernel"))
    one, two = np.min([[reproduce(1), reproduce(2)] for _ in range(kernel.ROUNDS)], axis=0)
    print(f"| `reproduce` | | {one / two:.2f} |")
    os.sched_setaffinity(0, {min(ALL_CORES)})


def teacher(binaries: Path, seeds: int, plot: Path | None) -> None:
    methods = {name: fits.peer(trainer) for name, trainer in fits.FOR_TEACHERS.items()}
    methods |= {
        f"quasinorm, {effort}": partial(fits.ours, binaries / "quasinorm", effort) for effort in ("quick", "normal")
    }
    scores = np.array([[method(problems.teacher(seed)) for method in methods.values()] for seed in range(seeds)])

    print("| Method | Mean error | Median error | CPU s a fit |\n|---|---|---|---|")
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, marker, (errors, times) in zip(methods, "v^<>sDo*", scores.transpose(1, 2, 0), strict=True):
        print(f"| {name} | {errors.mean():.3g} | {np.median(errors):.3g} | {times.mean():.2f} |")
        colour = "#d55e00" if name.startswith("quasinorm") else "#0072b2"
        axes.loglog(times.mean(), errors.mean(), marker, color=colour, markersize=9, label=name)
    axes.set(xlabel="CPU seconds a fit", ylabel="mean test error", title=f"{seeds} teacher problems", xlim=(0.05, 3))
    figure.legend(loc="outside right center", frameon=False)
    if plot:
        with plt.rc_context({"svg.fonttype": "none"}):
            figure.savefig(plot, metadata={"Date": None})


def tables(binaries: Path, folder: Path, splits: int) -> None:
    files = sorted(folder.glob("*.csv"))
    if not files:
        raise SystemExit(f"{folder} holds no .csv file; give --data a folder that does")
    peers = {name: fits.peer(trainer) for name, trainer in fits.FOR_TABLES.items()}
    print("| Table | Labels | Ours | Best peer | Its error | Ratio | Our CPU s | Its CPU s |\n" + "|---" * 8 + "|")
    ratios = []
    for file in files:
        table = np.loadtxt(file, delimiter=",", skiprows=1)
        for labels in problems.LABELS:
            cell = [problems.split(table, seed, labels) for seed in range(splits)]
            error, seconds = np.mean([fits.ours(binaries / "quasinorm", "normal", one) for one in cell], axis=0)
            best, its_seconds, name = min(
                (*np.mean(list(map(peer, cell)), axis=0), name) for name, peer in peers.items()
            )
            ratios.append(error / best)
            figures = f"{error:.4g} | {name} | {best:.4g} | {ratios[-1]:.2f} | {seconds:.1f} | {its_seconds:.1f}"
            print(f"| {file.stem} | {labels} | {figures} |", flush=True)
    print(f"\nGeometric mean of the ratios: {np.exp(np.mean(np.log(ratios))):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path)
    parser.add_argument("suites", nargs="*")
    parser.add_argument("--seeds", type=int, required=True)
    parser.add_argument("--splits", type=int, required=True)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    binaries = arguments.binaries.resolve()
    suites = {
        "kernel": lambda: kernel.compare(str(binaries / "kernel")),
        "threads": lambda: threads(binaries),
        "teacher": lambda: teacher(binaries, arguments.seeds, arguments.plot),
        "tables": lambda: tables(binaries, arguments.data, arguments.splits),
    }
    for name in arguments.suites or [name for name in suites if name != "tables" or arguments.data]:
        print(f"\n## {name}\n", flush=True)
        suites[name]()


if __name__ == "__main__":
    main()
