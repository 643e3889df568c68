import multiprocessing
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from quasinorm import QuasinormRegressor

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")


def small_fit():
    X = np.random.default_rng(0).normal(size=(300, 3))
    return QuasinormRegressor(effort="quick", n_jobs=2).fit(X, X[:, 0] ** 2).expected_error_


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_worker_fits_after_its_parent_has():
    expected = small_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(small_fit).get(timeout=120) == expected


def test_another_thread_runs_during_a_fit_and_can_interrupt_it():
    X = np.random.default_rng(0).normal(size=(20_000, 10))
    is_training = threading.Event()
    stages = []

    def progress(stage):
        stages.append(stage)
        if "training" in stage:
            is_training.set()

    def press_ctrl_c():
        is_training.wait()
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_ctrl_c, daemon=True).start()
    model = QuasinormRegressor(effort="thorough", progress=progress)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, np.sin(X).prod(axis=1))
    signal.signal(signal.SIGINT, previous)
    assert stages[0] == "reading" and "reviewing" not in stages and not hasattr(model, "review_")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, tmp_path):
    text = (Path(__file__).parents[3] / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
