"""One loss and gradient: ours, JAX compiled inside `lax.scan`, and numpy in blocks."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from problems import Array

Layers = list[tuple[Any, Any]]
# A peer's run returns its last gradient, and does this many evaluations.
Peer = tuple[Callable[[], Layers], int]

P, SMOOTHING = 0.75, 1e-4
SHAPES = [("2-10-1", 80), ("2-10-1", 800), ("8-64-64-1", 10_000), ("32-256-256-1", 10_000)]
ROUNDS = 5


def ours(binary: str, widths: str, rows: int, threads: int, *flags: str) -> Any:
    return json.loads(subprocess.check_output([binary, widths, str(rows), str(threads), *flags]))


def unflatten(flat: Array, widths: list[int]) -> Layers:
    layers = []
    for inputs, outputs in pairwise(widths):
        weights, biases, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
        layers.append((weights.reshape(outputs, inputs), biases))
    return layers


def jax_risk(layers: Layers, x: Any, y: Any, rows_fast: bool) -> Any:
    for index, (w, b) in enumerate(layers):
        x = w @ x + b[:, None] if rows_fast else x @ w.T + b
        x = jnp.tanh(x) if index + 1 < len(layers) else x.ravel()
    return jnp.mean(((x - y) ** 2 + SMOOTHING) ** (P / 2))


def jax_peer(layers: Layers, x: Array, y: Array, rows_fast: bool) -> Peer:
    steps = int(np.clip(2e7 / (len(y) * sum(w.size for w, _ in layers)), 1, 2000))

    @jax.jit
    def scan(layers: Layers, x: Any, y: Any, rate: Any) -> Any:
        # The rate is 0, but the compiler cannot know that, so it cannot hoist the work.
        def step(carry: Any, _: None) -> Any:
            value, gradient = jax.value_and_grad(jax_risk)(carry[0], x, y, rows_fast)
            return (jax.tree.map(lambda u, g: u - rate * g, carry[0], gradient), gradient), value

        return jax.lax.scan(step, (layers, layers), length=steps)

    arguments = jax.device_put((layers, x if rows_fast else x.T.copy(), y, 0.0))
    return lambda: jax.block_until_ready(scan(*arguments))[0][1], steps


def numpy_peer(layers: Layers, x: Array, y: Array, block: int) -> Peer:
    blocks = [(x[:, i : i + block].copy(), y[i : i + block]) for i in range(0, len(y), block)]
    repeats = 200 if len(y) < 1000 else 1

    def gradient() -> Layers:
        total = [(np.zeros_like(w), np.zeros_like(b)) for w, b in layers]
        for inputs, labels in blocks:
            units = [inputs]
            for index, (w, b) in enumerate(layers):
                z = w @ units[-1]
                z += b[:, None]
                units.append(np.tanh(z, out=z) if index + 1 < len(layers) else z)
            residual = units.pop() - labels
            base = residual * residual + SMOOTHING
            ratio = base ** (P / 2 - 1)
            np.vdot(ratio, base)  # the loss
            delta = residual * ratio * (P / len(y))
            for (w, _), (w_total, b_total) in zip(layers[::-1], total[::-1], strict=True):
                a = units.pop()
                w_total += delta @ a.T
                b_total += delta.sum(axis=1)
                if units:
                    delta = w.T * delta if len(w) == 1 else w.T @ delta
                    delta *= np.subtract(1, np.square(a, out=a), out=a)
        return total

    return lambda: [gradient() for _ in range(repeats)][-1], repeats


def seconds(peer: Peer) -> float:
    run, evaluations = peer
    start = time.perf_counter()
    run()
    return (time.perf_counter() - start) / evaluations


def compare(binary: str) -> None:
    """Prints the least time of each side over rounds that alternate, so that noise hits all alike."""
    print("| Network | Rows | Ours, µs | JAX, µs | numpy, µs | Fastest peer / ours |\n|---|---|---|---|---|---|")
    for widths, rows in SHAPES:
        data = ours(binary, widths, rows, 1, "--data")
        layers = unflatten(np.array(data["parameters"]), [int(width) for width in widths.split("-")])
        problem = (layers, np.reshape(data["inputs"], (-1, rows)), np.array(data["labels"]))
        with jax.enable_x64():
            peers = {
                "JAX": [jax_peer(*problem, rows_fast) for rows_fast in (True, False)],
                "numpy": [numpy_peer(*problem, block) for block in (128, 250, 1000)],
            }
            for run, _ in peers["JAX"] + peers["numpy"]:
                flat = np.concatenate([np.ravel(part) for layer in run() for part in layer])
                np.testing.assert_allclose(flat, data["gradient"], rtol=1e-8, atol=1e-12)
            best = dict.fromkeys(["ours", *peers], np.inf)
            for _ in range(ROUNDS):
                best["ours"] = min(best["ours"], ours(binary, widths, rows, 1)["seconds"])
                for name, layouts in peers.items():
                    best[name] = min(best[name], *map(seconds, layouts * 2))
        times = " | ".join(f"{1e6 * value:,.1f}" for value in best.values())
        print(f"| {widths} | {rows:,} | {times} | {min(best['JAX'], best['numpy']) / best['ours']:.2f} |", flush=True)


def compare_single(binary: str) -> None:
    """The estimator's `f32` kernel, beside our `f64` one and JAX's in `f32`."""
    print("| Network | Rows | Ours in f32, µs | Ours in f64 / that | JAX in f32 / that | Of the peak: f32, f64 |")
    print("|---" * 6 + "|")
    for widths, rows in SHAPES[2:]:
        data = ours(binary, widths, rows, 1, "--data")
        single = partial(np.array, dtype=np.float32)
        layers = unflatten(single(data["parameters"]), [int(width) for width in widths.split("-")])
        problem = (layers, single(data["inputs"]).reshape(-1, rows), single(data["labels"]))
        peers = [jax_peer(*problem, rows_fast) for rows_fast in (True, False)]
        rounds = [
            [*(ours(binary, widths, rows, 1, *flags)["seconds"] for flags in (["--single"], [])), *map(seconds, peers)]
            for _ in range(2 * ROUNDS)
        ]
        own, double, *theirs = np.min(rounds, axis=0)
        # Each weight has a multiply-add forwards, one for its slope, and, but in the first layer, one backwards.
        work = rows * (3 * sum(w.size for w, _ in layers) - layers[0][0].size)
        peak = max(ours(binary, "2-10-1", 80, 1)["peak"] for _ in range(ROUNDS))
        figures = (
            f"{double / own:.2f} | {min(theirs) / own:.2f} | {work / own / peak:.0%}, {2 * work / double / peak:.0%}"
        )
        print(f"| {widths} | {rows:,} | {1e6 * own:,.1f} | {figures} |", flush=True)


def scaling(binary: str) -> None:
    print("| Network | Rows | One thread / two |\n|---|---|---|")
    for widths in dict(SHAPES):
        timed = partial(ours, binary, widths, 10_000)
        one, two = np.min([[timed(threads)["seconds"] for threads in (1, 2)] for _ in range(ROUNDS)], axis=0)
        print(f"| {widths} | 10,000 | {one / two:.2f} |", flush=True)
