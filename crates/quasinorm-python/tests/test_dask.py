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


def test_a_share_follows_the_cells_and_not_their_types():
    rows = table(4000).assign(n=np.arange(4000) % 7, day=pd.Timestamp("2024-01-01"))
    stored = rows.astype(
        {"kind": "category", "n": "Float64", "a": "float32", "day": "datetime64[s]"}
    )
    shares = quasinorm.dask._shares(rows, list(rows), 4)
    assert np.array_equal(shares, quasinorm.dask._shares(stored[::-1], list(rows), 4)[::-1])
    assert np.all(np.abs(np.bincount(shares) - 1000) < 100)
    # Saved models depend on these.
    assert shares[:12].tolist() == [3, 3, 1, 2, 3, 0, 2, 1, 2, 2, 1, 2]


@pytest.mark.parametrize(
    ("cells", "types"),
    [
        (pd.Series([*range(99), None], dtype="Int64"), ["object", "string", "category", "float32"]),
        (pd.Series([True, False, None], dtype="boolean"), ["object", "category", "Int8"]),
        (pd.Series(pd.date_range("2024", periods=99)), ["date32[pyarrow]", "object", "category"]),
        (pd.Series(pd.to_timedelta(range(99), "h")), ["duration[us][pyarrow]", "object"]),
        (pd.Series(["a", "b", None]), ["object", "category", "string[pyarrow]"]),
    ],
)
def test_each_type_of_a_column_gives_the_same_hashes(cells, types):
    hashes = quasinorm.dask._hashes(cells)
    assert len(set(hashes)) == len(cells)
    for own in types:
        assert np.array_equal(quasinorm.dask._hashes(cells.astype(own)), hashes), own
        assert len(quasinorm.dask._hashes(cells.astype(own)[:0])) == 0


def test_a_price_list_whose_rows_repeat_is_reviewed_by_members_that_know_it():
    rng = np.random.default_rng(0)
    product, planted = rng.integers(0, 30, 3000), rng.random(3000) < 0.05
    price = rng.uniform(10, 90, 30).round(2)[product] + planted * rng.uniform(20, 200, 3000).round(
        2
    )
    rows = pd.DataFrame({"product": [f"p{own}" for own in product], "price": price})
    frame = dd.from_pandas(rows, npartitions=3)
    model = quasinorm.dask.fit(frame, "price", sample_rows=1000, effort="quick")
    flagged = quasinorm.dask.review(model, frame).compute().price_flagged.to_numpy(bool)
    assert flagged[planted].mean() > 0.95 and flagged[~planted].mean() < 0.01


def test_results_are_lazy_and_equal_to_those_in_memory():
    rows = table(2000)
    frame = dd.from_pandas(rows, npartitions=4)
    model = quasinorm.dask.fit(frame, "y", sample_rows=500, drop="planted", effort="quick")
    predicted = quasinorm.dask.predict(model, frame[frame.a > 0])
    assert isinstance(predicted, dd.DataFrame) and 450 < len(model.review_) <= 500
    assert np.array_equal(predicted.compute().y_predicted, model.predict(rows[rows.a > 0]))
    with pytest.raises(ValueError, match="needs the column `a`"):
        quasinorm.dask.review(model, frame.drop(columns="a"))


def die_once(rows, marker):
    if 30_000 in rows.index and not marker.exists():
        marker.touch()
        os._exit(1)
    return rows


def sales(rows, seed):
    """Many products, most of them rare."""
    rng = np.random.default_rng(seed)
    product, a = (rng.random(rows) ** 3 * 3000).astype(int), rng.normal(size=rows)
    truth = a + np.random.default_rng(0).normal(size=3000)[product]
    planted = rng.random(rows) < 0.05
    y = truth + rng.normal(0, 0.2, rows) + planted * rng.uniform(10, 20, rows)
    names = pd.Categorical([f"p{own}" for own in product])
    return pd.DataFrame({"product": names, "a": a, "truth": truth, "planted": planted, "y": y})


def test_members_beat_one_sample_and_survive_the_loss_of_a_worker(tmp_path):
    rows, new = sales(32_000, 1), sales(32_000, 2)
    dd.from_pandas(rows, npartitions=8).to_parquet(tmp_path / "table")
    settings = {"drop": ["planted", "truth"], "effort": "quick"}
    options = {"threads_per_worker": 1, "memory_limit": "2GB", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster):
        frame = dd.read_parquet(tmp_path / "table")
        dying = [frame.map_partitions(die_once, tmp_path / name, meta=frame) for name in "ab"]
        quasinorm.dask.fit(dying[0], "y", sample_rows=8000, **settings).save(tmp_path / "model.ron")
        model = quasinorm.load(tmp_path / "model.ron")
        review = quasinorm.dask.review(model, dying[1]).compute()
        of_new = quasinorm.dask.review(model, dd.from_pandas(new, npartitions=2)).compute()
    assert (tmp_path / "a").exists() and (tmp_path / "b").exists() and len(review) == len(rows)
    assert review.y_flagged[review.planted].mean() > 0.95
    assert review.y_flagged[~review.planted].mean() < 0.01

    def residual(rows, predicted):
        return (rows.y - predicted)[~rows.planted].abs().mean()

    held_out = residual(review, review.y_predicted)
    assert held_out == pytest.approx(residual(of_new, of_new.y_predicted), rel=0.04)
    assert residual(rows, model.predict(rows)) < 0.9 * held_out

    one = quasinorm.QuasinormRegressor(**settings).fit(rows[:8000].drop(columns="y"), rows.y[:8000])
    assert residual(new, model.predict(new)) < 0.8 * residual(new, one.predict(new))


def test_rows_beyond_the_members_shares_are_not_trained_on():
    frame = dd.from_pandas(table(1000), npartitions=2)
    model = quasinorm.dask.fit(frame, "y", sample_rows=50, hidden=0)
    assert model._model.sharing[1] == 20 and len(model.review_) <= 50
    assert model._model.to_text().count("matrix_columns") == quasinorm.dask.MAX_MEMBERS
