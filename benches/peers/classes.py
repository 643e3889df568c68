"""Classification with flipped labels: our command, LightGBM, and cleanlab around it."""

import io
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning

import fits

FLIPPED_SHARE = 0.2
TEST_SHARE = 0.25
# cleanlab's five folds need this many training rows of each class.
LEAST_CLASS_ROWS = 10
CLEANLAB = "cleanlab CleanLearning"

# From training inputs, their labels and test inputs, to predictions and CPU seconds.
Method = Callable[[pd.DataFrame, np.ndarray, pd.DataFrame], tuple[np.ndarray, float]]


def read(file: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The inputs, and the classes as numbers from 0. A NAME.truth.csv beside the table undoes its known errors."""
    table = pd.read_csv(file, converters={len(pd.read_csv(file, nrows=0).columns) - 1: str})
    labels = table.pop(table.columns[-1])
    if (truth := file.with_suffix(".truth.csv")).exists():
        correct = pd.read_csv(truth, dtype=str, keep_default_na=False)["correct"]
        labels = labels.mask(correct != "", correct)
    is_kept = labels.map(labels.value_counts()) >= LEAST_CLASS_ROWS / (1 - TEST_SHARE)
    return table[is_kept], pd.factorize(labels[is_kept], sort=True)[0]


def peer(cleans: bool, x: pd.DataFrame, y: np.ndarray, test_x: pd.DataFrame) -> tuple[np.ndarray, float]:
    both = pd.concat([x, test_x], ignore_index=True)
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    both.columns = [f"x{index}" for index in range(both.shape[1])]
    model = lightgbm.LGBMClassifier(n_jobs=1, verbose=-1, random_state=0)
    if cleans:
        model = CleanLearning(model, seed=0, find_label_issues_kwargs={"n_jobs": 1})
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        model.fit(both[: len(x)], y)
    seconds = time.process_time() - start
    return model.predict(both[len(x) :]), seconds


def ours(binary: Path, effort: str, x: pd.DataFrame, y: np.ndarray, test_x: pd.DataFrame) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        x.assign(label=[f"class {own}" for own in y]).to_csv(folder / "train.csv", index=False)
        test_x.to_csv(folder / "test.csv", index=False)
        seconds = fits.fit(binary, folder, effort, 1).cpu_seconds
        run = subprocess.run([binary, "predict", "model.ron", "test.csv"], cwd=folder, check=True, capture_output=True)
    predicted = pd.read_csv(io.BytesIO(run.stdout))["label_predicted"]
    return predicted.str.removeprefix("class ").astype(int).to_numpy(), seconds


def score(method: Method, inputs: pd.DataFrame, labels: np.ndarray, seed: int) -> tuple[float, float]:
    """The accuracy on held-out rows, whose classes are not flipped, and the CPU seconds of the fit."""
    random, count = np.random.default_rng(seed), labels.max() + 1
    test, train = np.split(random.permutation(len(labels)), [int(TEST_SHARE * len(labels))])
    other = (labels[train] + random.integers(1, count, len(train))) % count
    flipped = np.where(random.random(len(train)) < FLIPPED_SHARE, other, labels[train])
    predicted, seconds = method(inputs.iloc[train], flipped, inputs.iloc[test])
    return float(np.mean(predicted == labels[test])), seconds


def compare(binary: Path, folder: Path, splits: int) -> None:
    methods: dict[str, Method] = {"LightGBM": partial(peer, False), CLEANLAB: partial(peer, True)}
    methods |= {f"quasinorm, {effort}": partial(ours, binary, effort) for effort in ("quick", "normal")}
    print("| Table | " + " | ".join(methods) + " |\n" + "|---" * (len(methods) + 1) + "|")
    scores = []
    for file in sorted(set(folder.glob("*.csv")) - set(folder.glob("*.truth.csv"))):
        table = read(file)
        scores.append([np.mean([score(own, *table, seed) for seed in range(splits)], 0) for own in methods.values()])
        print(f"| {file.stem} | " + " | ".join(f"{own:.3f}" for own, _ in scores[-1]) + " |", flush=True)

    means = dict(zip(methods, np.mean(scores, axis=0), strict=True))
    print("\n| Method | Accuracy | CPU s a fit | Time / cleanlab's |\n|---|---|---|---|")
    for name, (accuracy, seconds) in means.items():
        print(f"| {name} | {accuracy:.3f} | {seconds:.2f} | {seconds / means[CLEANLAB][1]:.2f} |")
