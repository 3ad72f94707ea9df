"""Long signals whose detail grows with their length, before their white noise."""

from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter

from python_peers import Array

ROWS = 100_000
ROW = np.arange(ROWS, dtype=np.float64)


def tones(_: np.random.Generator) -> Array:
    return np.sin(ROW / 5) + 0.7 * np.sin(ROW / 43)


def lines(random: np.random.Generator) -> Array:
    signal, offsets = np.zeros(ROWS), np.arange(-60, 60)
    for centre in random.integers(60, ROWS - 60, 500):
        signal[centre + offsets] += random.uniform(1, 20) * np.exp(-((offsets / random.uniform(3, 10)) ** 2))
    return signal


def walk(random: np.random.Generator) -> Array:
    return np.cumsum(0.1 * random.standard_normal(ROWS))


def temperatures(random: np.random.Generator) -> Array:
    """Every five minutes: the day, the year, and weather that lasts two days."""
    weather: Array = lfilter([0.2], [1, -0.998], random.standard_normal(ROWS))
    return 5 * np.sin(2 * np.pi * ROW / 288) - 9 * np.cos(2 * np.pi * ROW / 105_192) + weather


def heavy_tails(random: np.random.Generator) -> Array:
    return np.sin(6 * ROW / ROWS) + 0.2 * random.standard_t(2, ROWS)


RECORDINGS: dict[str, Callable[[np.random.Generator], Array]] = {
    "two tones": tones,
    "500 lines": lines,
    "a random walk": walk,
    "temperatures": temperatures,
    "heavy tails": heavy_tails,
}
