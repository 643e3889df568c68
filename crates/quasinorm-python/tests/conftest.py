import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def houses():
    """Every type of column, on an index of its own, with a slip in row 7 and a gross error in row 9."""
    rng = np.random.default_rng(0)
    n = 200
    frame = pd.DataFrame(
        {
            "id": np.arange(n),
            "area": rng.uniform(40, 200, n).round(1),
            "rooms": pd.array(rng.integers(1, 6, n), dtype="Int64"),
            "town": rng.choice(["Aa", "Bø", "=C"], n),
            "zone": pd.Categorical(rng.choice([10, 20, 30], n)),
            "garden": rng.random(n) < 0.5,
            "sold": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, n), "h"),
        }
    )
    price = 500 + 3 * frame.area + 50 * (frame.zone == 20) + 30 * frame.garden
    frame["price"] = (price + rng.normal(0, 2, n)).round(2)
    frame.loc[7, "price"] *= 100
    frame.loc[9, "price"] += 777
    frame.loc[3, ["rooms", "town", "sold"]] = None
    return frame.set_axis([f"h{row}" for row in range(n)])
