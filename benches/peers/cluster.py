"""A fit and a review on a Dask cluster. Run it where `quasinorm[dask]` and `distributed` are installed."""

import argparse
import tempfile
import time
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import quasinorm
import quasinorm.dask
from distributed import Client, LocalCluster

PRODUCTS, PARTITION_ROWS, NOISE, WRONG_SHARE = 50_000, 250_000, 0.2, 0.02
# These only score the result.
HIDDEN = ["truth", "is_wrong"]


def sales(seed: int) -> pd.DataFrame:
    """One partition. A few products are common, and most are rare."""
    random, rows = np.random.default_rng([1, seed]), PARTITION_ROWS
    product, x = (PRODUCTS * random.random(rows) ** 3).astype(int), random.uniform(-1.5, 1.5, (3, rows)).round(4)
    truth = 20 + np.random.default_rng(0).normal(size=PRODUCTS)[product] + np.sin(2 * x[0]) + x[1] * x[2]
    is_wrong = random.random(rows) < WRONG_SHARE
    y = ((truth + random.normal(0, NOISE, rows)) * np.where(is_wrong, 10, 1)).round(3)
    columns = {"product": pd.Series(product).astype(str).radd("p"), "a": x[0], "b": x[1], "c": x[2]}
    return pd.DataFrame(columns | {"truth": truth, "is_wrong": is_wrong, "y": y})


def residual(review: dd.DataFrame) -> float:
    """The mean size of the sound rows' residuals."""
    return float((review.y - review.y_predicted).abs().where(~review.is_wrong).mean().compute())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--sample-rows", type=int, default=quasinorm.dask.SAMPLE_ROWS)
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 1])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", quasinorm.QuasinormWarning)
    count = arguments.rows // PARTITION_ROWS
    new = sales(count)

    with tempfile.TemporaryDirectory() as folder:
        dd.from_map(sales, range(count)).to_parquet(folder)
        print("| Workers | Fit, s | Review, s | Residual of the table's rows | Of new rows |\n" + "|---" * 5 + "|")
        for workers in arguments.workers:
            options = {"threads_per_worker": 1, "memory_limit": "2GB", "dashboard_address": None}
            with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster):
                frame, start = dd.read_parquet(folder), time.perf_counter()
                model = quasinorm.dask.fit(frame, "y", sample_rows=arguments.sample_rows, drop=HIDDEN)
                fitted = time.perf_counter()
                own = residual(quasinorm.dask.review(model, frame))
                times = f"{fitted - start:.0f} | {time.perf_counter() - fitted:.0f}"
                of_new = residual(quasinorm.dask.review(model, dd.from_pandas(new, npartitions=2)))
                print(f"| {workers} | {times} | {own:.4f} | {of_new:.4f} |", flush=True)

    sample = pd.concat(map(sales, range(count)[: -(-arguments.sample_rows // PARTITION_ROWS)]))[: arguments.sample_rows]
    one = quasinorm.QuasinormRegressor(drop=HIDDEN).fit(sample.drop(columns="y"), sample.y)
    for name, labels in (("the truth", new.truth), ("sound labels", new.y[~new.is_wrong])):
        ours, single = ((labels - pd.Series(own.predict(new))).abs().mean() for own in (model, one))
        print(f"Against {name}, the error is {ours:.4f}: {ours / single:.2f} of that of a fit on one sample")


if __name__ == "__main__":
    main()
