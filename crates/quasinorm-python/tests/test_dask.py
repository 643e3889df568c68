import os

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import quasinorm.dask
from distributed import Client, LocalCluster

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")


def table(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=rows), "kind": rng.choice(["p", "q"], rows)})
    frame["planted"] = rng.random(rows) < 0.05
    noise = rng.normal(0, 0.1, rows) + frame.planted * rng.uniform(5, 20, rows)
    return frame.assign(y=np.sin(frame.a) + (frame.kind == "p") + noise)


def test_a_sample_is_uniform_over_uneven_partitions():
    frame = dd.from_pandas(pd.DataFrame({"n": np.arange(10_000)}), npartitions=10)
    frame = frame[(frame.n < 1000) | ((frame.n >= 2000) & (frame.n % 8 == 0))]
    rows = quasinorm.dask.sample(frame, 1000)
    assert len(rows) == 1000 and rows.n.is_unique and rows.n.is_monotonic_increasing
    assert 0.45 < (rows.n < 1000).mean() < 0.55
    assert len(quasinorm.dask.sample(frame)) == 2000


def test_results_are_lazy_and_equal_to_those_in_memory():
    rows = table(2000)
    frame = dd.from_pandas(rows, npartitions=4)
    model = quasinorm.dask.fit(frame, "y", sample_rows=500, drop="planted", effort="quick")
    predicted = quasinorm.dask.predict(model, frame[frame.a > 0])
    assert isinstance(predicted, dd.DataFrame) and len(model.review_) == 500
    assert np.array_equal(predicted.compute().y_predicted, model.predict(rows[rows.a > 0]))
    with pytest.raises(ValueError, match="needs the column `a`"):
        quasinorm.dask.review(model, frame.drop(columns="a"))


def die_once(rows, marker):
    if 30_000 in rows.index and not marker.exists():
        marker.touch()
        os._exit(1)
    return rows


def test_a_review_survives_the_loss_of_a_worker(tmp_path):
    dd.from_pandas(table(40_000), npartitions=8).to_parquet(tmp_path / "table")
    options = {"threads_per_worker": 1, "memory_limit": "2GB", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster):
        frame = dd.read_parquet(tmp_path / "table")
        model = quasinorm.dask.fit(frame, "y", sample_rows=2000, drop="planted", effort="quick")
        frame = frame.map_partitions(die_once, tmp_path / "died", meta=frame)
        review = quasinorm.dask.review(model, frame).compute()
    assert (tmp_path / "died").exists() and len(review) == 40_000
    assert review.y_flagged[review.planted].mean() > 0.95
    assert review.y_flagged[~review.planted].mean() < 0.01
