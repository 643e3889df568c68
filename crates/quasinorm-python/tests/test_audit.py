import pandas as pd
import polars as pl
import pytest
import quasinorm


def test_an_audit_goes_round_the_loop(houses):
    found = quasinorm.audit(houses, drop="id")
    worst = found.cells.iloc[0]
    assert (worst.name, worst.row, worst.column, worst.flagged) == ("h7", 7, "price", True)
    assert worst.suggested == pytest.approx(houses.price["h7"] / 100)
    assert found.summary["flagged_cells"] == found.cells.flagged.sum()
    assert "row 7: `price`" in repr(found) and "Where they are" in found.report().html

    review = found.review
    pd.testing.assert_frame_equal(quasinorm.apply(review), houses)
    review.loc["h7", "price_decision"] = "accept"
    assert quasinorm.apply(review).price["h7"] == worst.suggested
    review.loc["h7", "price_decision"] = "real"
    assert not quasinorm.audit(review, drop="id").review.price_flagged["h7"]


def test_only_narrows_a_polars_audit(houses):
    frame = pl.from_pandas(houses[["area", "rooms", "price"]])
    assert quasinorm.audit(frame).cells.row(0)[:2] == (7, "price")
    assert set(quasinorm.audit(frame, only="rooms").cells["column"]) <= {"rooms"}
    with pytest.raises(ValueError, match="nearest names are `area`"):
        quasinorm.audit(frame, only="aera")
