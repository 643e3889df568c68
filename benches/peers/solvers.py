"""Least-squares solvers on NIST's problems. The Rust side reads the files, and scipy runs here."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy import arctan, cos, exp, pi, sin
from numpy.polynomial.polynomial import polyval
from scipy.optimize import least_squares

Record = dict[str, Any]

DIGITS = 6
# A claim of success is false if the point has fewer digits than this.
CLAIMED_DIGITS = 4
TOLERANCES = (1e-8, 1e-10, 1e-12, 1e-14, 1e-15)
# The index of the start that is the certified answer.
CERTIFIED = 2
# An imaginary step gives derivatives as exact as the Rust side's.
IMAGINARY = 1e-100


def decay(b: Any, x: np.ndarray) -> np.ndarray:
    return b[0] * exp(-b[1] * x)


def peak(b: np.ndarray, x: np.ndarray) -> np.ndarray:
    return b[0] * exp(-(((x - b[1]) / b[2]) ** 2))


def wave(period: float, b: np.ndarray, x: np.ndarray) -> np.ndarray:
    return b[0] * cos(2 * pi * x / period) + b[1] * sin(2 * pi * x / period)


def rational(b: np.ndarray, x: np.ndarray) -> np.ndarray:
    split = len(b) // 2 + 1
    return polyval(x, b[:split], tensor=False) / (1 + x * polyval(x, b[split:], tensor=False))


# By the start of their names.
MODELS: dict[str | tuple[str, ...], Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "Bennett5": lambda b, x, _: b[0] * (b[1] + x) ** (-1 / b[2]),
    ("BoxBOD", "Misra1a"): lambda b, x, _: b[0] * (1 - exp(-b[1] * x)),
    "Chwirut": lambda b, x, _: exp(-b[0] * x) / (b[1] + b[2] * x),
    "DanWood": lambda b, x, _: b[0] * x ** b[1],
    "ENSO": lambda b, x, _: b[0] + wave(12, b[1:], x) + wave(b[3], b[4:], x) + wave(b[6], b[7:], x),
    "Eckerle4": lambda b, x, _: b[0] / b[1] * exp(-0.5 * ((x - b[2]) / b[1]) ** 2),
    "Gauss": lambda b, x, _: decay(b, x) + peak(b[2:], x) + peak(b[5:], x),
    ("Hahn1", "Kirby2", "Thurber"): lambda b, x, _: rational(b, x),
    "Lanczos": lambda b, x, _: decay(b, x) + decay(b[2:], x) + decay(b[4:], x),
    "MGH09": lambda b, x, _: b[0] * x * (x + b[1]) / (x * (x + b[2]) + b[3]),
    "MGH10": lambda b, x, _: b[0] * exp(b[1] / (x + b[2])),
    "MGH17": lambda b, x, _: b[0] + decay((b[1], b[3]), x) + decay((b[2], b[4]), x),
    "Misra1b": lambda b, x, _: b[0] * (1 - (1 + b[1] * x / 2) ** -2),
    "Misra1c": lambda b, x, _: b[0] * (1 - (1 + 2 * b[1] * x) ** -0.5),
    "Misra1d": lambda b, x, _: b[0] * b[1] * x / (1 + b[1] * x),
    "Nelson": lambda b, x, z: b[0] - x * decay(b[1:], z),
    "Rat42": lambda b, x, _: b[0] / (1 + exp(b[1] - b[2] * x)),
    "Rat43": lambda b, x, _: b[0] * (1 + exp(b[1] - b[2] * x)) ** (-1 / b[3]),
    "Roszman1": lambda b, x, _: b[0] - b[1] * x - arctan(b[2] / (x - b[3])) / pi,
}


def digits(found: list[float], certified: list[float]) -> float:
    """Those of the worst entry."""
    error = np.max(np.abs(np.array(found, dtype=float) / certified - 1))
    return float(-np.log10(max(error, 1e-16))) if np.isfinite(error) else 0.0


def scipy_runs(problem: Record) -> list[Record]:
    model = next(model for names, model in MODELS.items() if problem["name"].startswith(names))
    (x, z), labels = np.transpose(problem["inputs"]).copy(), np.array(problem["labels"])

    def jacobian(b: np.ndarray) -> np.ndarray:
        moved = b[:, None] + IMAGINARY * 1j * np.eye(len(b))
        return model(moved[:, :, None], x, z).imag.T / IMAGINARY

    runs = []
    for tolerance in TOLERANCES:
        limits = {"ftol": tolerance, "xtol": tolerance, "gtol": tolerance, "max_nfev": 10_000}
        for index, start in enumerate([*problem["starts"], problem["certified"]]):
            clock = time.perf_counter()
            with np.errstate(all="ignore"):
                fit = least_squares(lambda b: model(b, x, z) - labels, start, jacobian, **limits)
            run = {"solver": "scipy trf", "tolerance": tolerance, "start": index, "point": fit.x, "claims": fit.success}
            runs.append(run | {"values": fit.nfev, "jacobians": fit.njev, "seconds": time.perf_counter() - clock})
    return runs


def solved(runs: list[Record], least: int = DIGITS) -> int:
    return sum(run["digits"] >= least for run in runs if run["start"] != CERTIFIED)


def row(name: str, runs: list[Record]) -> str:
    published = [run for run in runs if run["start"] != CERTIFIED]
    jacobians = [run["jacobians"] for run in published]
    cells = [
        name + (f", at {runs[0]['tolerance']:g}" if runs[0]["tolerance"] else ""),
        solved(runs),
        sum(run["claims"] and run["digits"] < CLAIMED_DIGITS for run in runs),
        sum(not run["claims"] and run["digits"] >= DIGITS for run in runs),
        f"{np.median(jacobians):g}",
        sum(jacobians),
        sum(run["values"] for run in published),
        f"{1e3 * sum(run['seconds'] for run in published):.1f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def compare(binary: Path, folder: Path) -> None:
    problems = json.loads(subprocess.check_output([binary, folder]))
    by_solver: dict[str, dict[float | None, list[Record]]] = {}
    for problem in problems:
        for run in problem["runs"] + scipy_runs(problem):
            run["digits"] = digits(run["point"], problem["certified"])
            by_solver.setdefault(run["solver"], {}).setdefault(run["tolerance"], []).append(run)

    print(f"| Solver | Solved, of {2 * len(problems)} | False successes | False failures ", end="")
    print("| Median Jacobians | All Jacobians | All residuals | All ms |\n" + "|---" * 8 + "|")
    for name, by_tolerance in by_solver.items():
        # The loosest of the tolerances that solve the most.
        print(row(name, max(by_tolerance.values(), key=solved)))
    agreement = sorted((digits(one["errors"], one["certified_errors"]), one["name"]) for one in problems)
    print("\nFewest digits in our standard errors:", ", ".join(f"{name} {count:.1f}" for count, name in agreement[:3]))
