"""Whole fits on tables: a folder of real ones, and a large generated one."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import boosting
import fits
import plots
import problems

NORMAL, QUICK = "quasinorm, normal", "quasinorm, quick"
LARGE_TEST_ROWS = 100_000
ROUNDS = 3


def read_all(folder: Path) -> dict[str, pd.DataFrame]:
    tables = {file.stem: problems.read(file) for file in sorted(folder.glob("*.csv"))}
    if not tables:
        raise SystemExit(f"{folder} holds no .csv file; give --data a folder that does")
    return tables


def compare(binary: Path, folder: Path, splits: int, plot: Path | None) -> None:
    """The peers that take nothing but numbers join in if every table is of that kind."""
    tables = read_all(folder)
    peers = dict(boosting.METHODS)
    if all(table.select_dtypes("number").dropna().shape == table.shape for table in tables.values()):
        peers = {name: fits.peer(trainer) for name, trainer in fits.FOR_TABLES.items()} | peers
    methods = peers | {QUICK: partial(fits.ours, binary, "quick"), NORMAL: partial(fits.ours, binary, "normal")}

    print("| Table | " + " | ".join(problems.LABELS) + " | Our CPU s |\n" + "|---" * (len(problems.LABELS) + 2) + "|")
    ratios, seconds = [], []
    for name, table in tables.items():
        cells = []
        for labels in problems.LABELS:
            cell = [problems.split(table, seed, labels) for seed in range(splits)]
            scores = {method: np.mean([run(problem) for problem in cell], axis=0) for method, run in methods.items()}
            best = min(peers, key=lambda peer: scores[peer][0])
            ratios.append([error / scores[best][0] for error, _ in scores.values()])
            seconds.append([time for _, time in scores.values()])
            cells.append(f"{ratios[-1][-1]:.2f} ({best})")
        ours = np.mean([times[-1] for times in seconds[-len(cells) :]])
        print(f"| {name} | {' | '.join(cells)} | {ours:.1f} |", flush=True)

    points = dict(zip(methods, zip(np.mean(seconds, 0), np.exp(np.log(ratios).mean(0)), strict=True), strict=True))
    print(f"\n| Method | Error / best peer's | CPU s a fit | Time / {boosting.CAREFUL}'s |\n|---|---|---|---|")
    for method, (time, ratio) in points.items():
        print(f"| {method} | {ratio:.3f} | {time:.2f} | {time / points[boosting.CAREFUL][0]:.2f} |")
    if plot:
        plots.error_against_time(plot, f"{len(tables)} tables", "error over the best peer's", "linear", points)


def speed_ups(binary: Path, folder: Path) -> tuple[float, float]:
    """Over the tables with gross labels, how many times as fast two threads are as one; and two separate fits at once.

    Those share nothing, so theirs is the most that the machine allows.
    """

    def seconds(threads: int, files: Path) -> float:
        return fits.fit(binary, files, "normal", threads).seconds

    totals = np.zeros(3)
    for table in read_all(folder).values():
        problem = problems.split(table, 0, "gross")
        with fits.files(problem) as files, fits.files(problem) as copy, ThreadPoolExecutor(2) as pool:
            rounds = [
                [seconds(1, files), seconds(2, files), max(pool.map(partial(seconds, 1), [files, copy])) / 2]
                for _ in range(ROUNDS)
            ]
            totals += np.min(rounds, axis=0)
    return totals[0] / totals[1], totals[0] / totals[2]


def large(binary: Path, sizes: list[int]) -> None:
    print("| Method | Rows | Error | CPU s | Peak MB | µs to predict a row |\n" + "|---" * 6 + "|")
    for rows in sizes:
        problem = problems.large(rows, LARGE_TEST_ROWS)
        with fits.files(problem) as files:
            usage = fits.fit(binary, files, "normal", 1)
            error, predicting = fits.predict(binary, files, problem)
        figures = f"{error:.3f} | {usage.cpu_seconds:.0f} | {usage.megabytes:,.0f}"
        print(
            f"| quasinorm | {rows:,} | {figures} | {1e6 * predicting.cpu_seconds / LARGE_TEST_ROWS:.0f} |", flush=True
        )
        if rows == sizes[0]:
            score, seconds = boosting.timed(boosting.filtered, problem)
            figures = f"{score.error:.3f} | {score.seconds:.0f} | | {1e6 * seconds / LARGE_TEST_ROWS:.0f}"
            print(f"| {boosting.CAREFUL} | {rows:,} | {figures} |", flush=True)
