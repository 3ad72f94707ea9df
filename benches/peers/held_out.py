"""Ten-fold prediction error of the automatic fit on 22 data sets that ship with R, against the best peer on each.

cargo build --release -p ridge-cli
python3 benches/peers/held_out.py       # needs Rscript with mgcv and MASS
"""

import subprocess
import tempfile
from collections.abc import Callable
from io import StringIO
from pathlib import Path

import numpy as np
from scipy.interpolate import make_smoothing_spline

from python_peers import Array

HERE = Path(__file__).resolve().parent
RIDGE = HERE.parent.parent / "target/release/ridge"
SCRATCH = tempfile.TemporaryDirectory()

#: From training rows and points, the mean and predictive sd at those points.
Smoother = Callable[[Array, Array, Array], tuple[Array, Array]]


def ours(x: Array, y: Array, at: Array) -> tuple[Array, Array]:
    model, rows = Path(SCRATCH.name, "model.json"), "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))
    subprocess.run(
        [str(RIDGE), "fit", "-", "--save", str(model)], input=rows, text=True, check=True, capture_output=True
    )
    printed = subprocess.check_output([str(RIDGE), "predict", str(model), "--at", ",".join(map(str, at))], text=True)
    table = np.genfromtxt(StringIO(printed), delimiter=",", names=True, ndmin=1)
    return table["predictive_mean"], table["predictive_sd"]


def spline(x: Array, y: Array, at: Array) -> tuple[Array, Array]:
    """It has no band, and takes each x once."""
    distinct, group, counts = np.unique(x, return_inverse=True, return_counts=True)
    return make_smoothing_spline(distinct, np.bincount(group, y) / counts, counts)(at), np.full(len(at), np.nan)


def gaussian_process(x: Array, y: Array, at: Array) -> tuple[Array, Array]:
    """A squared-exponential kernel at the global maximum of the evidence, which a local search can miss."""
    penalties, fits = np.exp(np.arange(-20, 5, 0.2))[:, None], []
    for length in np.ptp(x) * 2.0 ** np.arange(1, -np.log2(len(x)) - 0.6, -0.5):
        values, vectors = np.linalg.eigh(np.exp(-(((x[:, None] - x) / length) ** 2) / 2))
        spreads, projections = values.clip(0) + penalties, vectors.T @ (y - y.mean())
        variances = np.mean(projections**2 / spreads, axis=1)
        evidences = -len(x) * np.log(variances) - np.log(spreads).sum(axis=1)
        best = evidences.argmax()
        cross = np.exp(-(((at[:, None] - x) / length) ** 2) / 2) @ vectors
        variance = variances[best] * (1 + penalties[best] - np.sum(cross**2 / spreads[best], axis=1))
        fits.append((evidences[best], y.mean() + cross @ (projections / spreads[best]), variance))
    _, mean, variance = max(fits, key=lambda fit: fit[0])
    return mean, np.sqrt(variance)


def held_out(smoother: Smoother, x: Array, y: Array, folds: Array) -> Array:
    band = np.full((2, len(x)), np.nan)
    for fold in np.unique(folds[folds >= 0]):
        band[:, folds == fold] = smoother(x[folds != fold], y[folds != fold], x[folds == fold])
    return band


def main() -> None:
    subprocess.run(["Rscript", str(HERE / "held_out.R"), SCRATCH.name], check=True)
    scores = []
    for path in sorted(Path(SCRATCH.name).glob("*.csv")):
        x, y, folds, *mgcv = np.genfromtxt(path, delimiter=",", skip_header=1, unpack=True)
        bands = [held_out(smoother, x, y, folds) for smoother in (ours, spline, gaussian_process)]
        mean, sd = np.concatenate([bands, np.reshape(mgcv, (-1, 2, len(x)))])[:, :, folds >= 0].transpose(1, 0, 2)
        errors = y[folds >= 0] - mean
        rmse = np.sqrt(np.mean(errors**2, axis=1))
        density = np.mean(-((errors / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi)), axis=1)
        scores.append(
            (rmse[0] / np.nanmin(rmse[1:]), density[0] - np.nanmax(density[1:]), np.mean(abs(errors[0]) < 1.96 * sd[0]))
        )
        print("{:14} rmse x{:.2f}  density {:+.2f}  covered {:.0%}".format(path.stem, *scores[-1]))
    ratios, gaps, covered = np.transpose(scores)
    ratio = np.exp(np.log(ratios).mean())
    print(f"{'all':14} rmse x{ratio:.3f}  density {gaps.mean():+.3f}  covered {covered.mean():.1%}")


if __name__ == "__main__":
    main()
