"""Networks in JAX, as an expert would write them: single precision, and the whole run compiled."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import least_squares

from problems import Array

Predictor = Callable[[Array], Any]
BATCH, CHECKPOINTS = 64, 50
ACTIVATIONS: dict[str, Callable[[Any], Any]] = {"tanh": jnp.tanh, "relu": jax.nn.relu, "silu": jax.nn.silu}


def forward(layers: Any, x: Any, activation: str) -> Any:
    for w, b in layers[:-1]:
        x = ACTIVATIONS[activation](x @ w + b)
    return (x @ layers[-1][0] + layers[-1][1]).ravel()


@partial(jax.jit, static_argnames=["hidden", "activation", "steps", "p", "rate", "decay"])
def adam(
    train: Any, check: Any, hidden: tuple[int, ...], activation: str, steps: int, p: float, rate: float, decay: float
) -> Any:
    """AdamW with a cosine rate. Returns the checkpoint with the least loss on the `check` rows."""

    def risk(layers: Any, x: Any, y: Any) -> Any:
        return jnp.mean(((forward(layers, x, activation) - y) ** 2 + 1e-4) ** (p / 2))

    def step(state: Any, batch: Any) -> Any:
        (layers, mean, square), (t, rows) = state, batch
        gradient = jax.grad(risk)(layers, train[0][rows], train[1][rows])
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        size, gain = rate * jnp.cos(jnp.pi / 2 * t / steps) ** 2, jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        move = jax.tree.map(lambda u, m, v: gain * m / (jnp.sqrt(v) + 1e-8) + decay * u, layers, mean, square)
        return (jax.tree.map(lambda u, d: u - size * d, layers, move), mean, square), None

    def leg(state: Any, batches: Any) -> Any:
        state, _ = jax.lax.scan(step, state, batches)
        return state, (state[0], risk(state[0], *check))

    key, *keys = jax.random.split(jax.random.key(0), len(hidden) + 2)
    shapes = pairwise([train[0].shape[1], *hidden, 1])
    layers = [(jax.random.normal(k, s) / s[0] ** 0.5, jnp.zeros(s[1])) for k, s in zip(keys, shapes, strict=True)]
    zeros = jax.tree.map(jnp.zeros_like, layers)
    times = jnp.arange(1.0, steps + 1).reshape(CHECKPOINTS, -1)
    rows = (jax.random.bits(key, (*times.shape, BATCH)) % len(train[1])).astype(int)
    _, (checkpoints, risks) = jax.lax.scan(leg, (layers, zeros, zeros), (times, rows))
    return jax.tree.map(lambda all_of_them: all_of_them[jnp.argmin(risks)], checkpoints)


def deep(activation: str, p: float, rate: float, decay: float, x: Array, y: Array) -> Predictor:
    """64-64 for 20,000 steps, with a tenth of the rows held out."""
    held = len(y) // 10
    layers = adam((x[held:], y[held:]), (x[:held], y[:held]), (64, 64), activation, 20_000, p, rate, decay)
    return partial(forward, jax.block_until_ready(layers), activation=activation)


def shallow(polish: bool, x: Array, y: Array) -> Predictor:
    """32 tanh units for 50,000 steps, and then perhaps scipy, at scales that suit the teacher problems."""
    input_scale, label_scale = 2, 10
    x, y = input_scale * x, label_scale * y
    (w, b), (v, c) = jax.device_get(adam((x, y), (x, y), (32,), "tanh", 50_000, 0.75, 0.03, 0.0))
    point = np.concatenate([w.ravel(), b, v.ravel(), c]).astype(float)

    def units(point: Array, x: Array) -> Array:
        return np.tanh(x @ point[: w.size].reshape(w.shape) + point[w.size : -33])

    def predict(point: Array, x: Array) -> Array:
        return units(point, x) @ point[-33:-1] + point[-1]

    def jacobian(point: Array) -> Array:
        a = units(point, x)
        delta = (1 - a * a) * point[-33:-1]
        return np.column_stack([*(delta * column[:, None] for column in x.T), delta, a, np.ones(len(x))])

    if polish:
        point = least_squares(lambda u: predict(u, x) - y, point, jacobian, loss="cauchy", f_scale=0.02, max_nfev=30).x
    return lambda rows: predict(point, input_scale * rows) / label_scale
