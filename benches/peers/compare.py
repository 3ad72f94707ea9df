"""Times ridge-basis beside its peers on the same data, checks that the answers agree, and prints a table.

    pip install -r benches/peers/requirements.txt
    python3 benches/peers/compare.py [WORD]

WORD keeps the jobs whose name holds it. R's peers run if Rscript is installed.
"""

import os

# Some machines pin OpenBLAS to old kernels. The peers get their best.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars

import python_peers as peers
from python_peers import Array, Job
from recordings import RECORDINGS

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
RIDGE = ROOT / "target/release/ridge"
RANDOM = np.random.default_rng(1)
SCRATCH = tempfile.TemporaryDirectory()
X_FILE, Y_FILE, TABLE, FIGURE = (Path(SCRATCH.name, name) for name in ("x", "y", "table.csv", "figure.png"))

Timing = tuple[float, Array]
Side = Callable[[], Timing]


@dataclass
class Peer:
    name: str
    side: Side
    #: The largest difference allowed between the answers, relative to their size; None if they cannot be compared.
    tolerance: float | None


def output(*command: object, simd: str = "") -> str:
    settings = os.environ | {"RIDGE_SIMD": simd, "MPLBACKEND": "agg"}
    return subprocess.run(
        [str(word) for word in command], env=settings, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def timed(job: Job) -> Side:
    """The best of as many runs as fit in two seconds."""

    def side() -> Timing:
        start, least = time.perf_counter(), np.inf
        while time.perf_counter() - start < 2:
            run = time.perf_counter()
            answer = job()
            least = min(least, time.perf_counter() - run)
        time.sleep(0.3)  # idle BLAS threads spin for a moment
        return least, answer

    return side


def untested(job: Callable[[], object]) -> Side:
    def run() -> Array:
        job()
        return np.zeros(0)

    return timed(run)


def rust(job: str, simd: str = "") -> Side:
    def side() -> Timing:
        columns = X_FILE.stat().st_size // Y_FILE.stat().st_size
        result = json.loads(output(HERE / "target/release/peers", job, X_FILE, Y_FILE, columns, simd=simd))
        return result["seconds"], np.array(result["answer"])

    return side


def in_r(function: str, tolerance: float | None) -> list[Peer]:
    def side() -> Timing:
        seconds, *curve = map(float, output("Rscript", HERE / "r_peers.R", function, X_FILE, Y_FILE).split())
        return seconds, np.array(curve)

    return [Peer(f"R's `{function}`", side, tolerance)] if shutil.which("Rscript") else []


def shared(x: Array, y: Array) -> tuple[Array, Array]:
    x.astype("<f8").tofile(X_FILE)
    y.astype("<f8").tofile(Y_FILE)
    return x, y


def sine(rows: int, ordered: bool = False) -> tuple[Array, Array]:
    x = np.linspace(0, 1, rows) if ordered else RANDOM.random(rows)
    return shared(x, np.sin(2 * np.pi * x) + 0.2 * RANDOM.standard_normal(rows))


def features(rows: int, columns: int) -> tuple[Array, Array]:
    x = RANDOM.standard_normal((rows, columns))
    y = x @ RANDOM.standard_normal(columns) + RANDOM.standard_normal(rows)
    return shared(x - x.mean(axis=0), y - y.mean())


Ours = Callable[[str], Side]
Case = Callable[[], tuple[Ours, list[Peer]]]


def library(job: str) -> Ours:
    return lambda simd: rust(job, simd)


def command(*words: object) -> Ours:
    return lambda simd: untested(lambda: output(RIDGE, *words, simd=simd))


def evidence_fit(rows: int, count: int) -> tuple[Ours, list[Peer]]:
    x, y = sine(rows)
    others = [Peer("tuned NumPy", timed(peers.tuned_numpy(x, y)), 1e-8)] if count == 51 else []
    if rows <= 10**6:
        others += [Peer("BayesianRidge", timed(peers.bayesian_ridge(x, y, count)), 1e-4)]
        others += in_r("bam", 0.01) if count == 51 else []
    return library(f"gaussians:{count}"), others


def band() -> tuple[Ours, list[Peer]]:
    return library("predict:51"), [Peer("BayesianRidge", timed(peers.bayesian_band(*sine(10**6))), 1e-6)]


def given_penalty(rows: int, columns: int) -> tuple[Ours, list[Peer]]:
    x, y = features(rows, columns)
    return library("ridge:0.001"), [
        Peer("linfa's least squares", rust("linfa"), 1e-5),
        Peer("smartcore's ridge", rust("smartcore:0.001"), 1e-9),
        Peer("scikit-learn's Ridge", timed(peers.ridge(x, y, 0.001)), 1e-9),
    ]


def evidence_on_features(rows: int, columns: int) -> tuple[Ours, list[Peer]]:
    x, y = features(rows, columns)
    _, (penalty,) = rust("penalty")()
    return library("evidence"), [
        Peer("scikit-learn's Ridge, told the penalty", timed(peers.ridge(x, y, penalty)), 1e-9)
    ]


def path() -> tuple[Ours, list[Peer]]:
    return library("path"), [Peer("RidgeCV", timed(peers.ridge_path(*features(100_000, 200))), 1e-8)]


def automatic(rows: int) -> tuple[Ours, list[Peer]]:
    x, y = sine(rows, ordered=rows < 1000)
    if rows < 1000:
        return library("automatic"), [
            Peer("SciPy's smoothing spline", timed(peers.spline(x, y)), 0.1),
            Peer("a cross-validated Whittaker smoother", timed(peers.whittaker(x, y)), 0.1),
            *in_r("gam", 0.1),
        ]
    return library("automatic"), [Peer("tuned NumPy, one given basis", timed(peers.tuned_numpy(x, y)), 0.01)]


def short_curve(x: Array, y: Array) -> tuple[Ours, list[Peer]]:
    smoother = Peer("a cross-validated Whittaker smoother", timed(peers.whittaker(*shared(x, y))), None)
    return library("automatic"), [smoother, *in_r("smooth.spline", None)]


def series_of_r(name: str) -> tuple[Ours, list[Peer]]:
    y = np.array(output("Rscript", "-e", f"cat({name})").split(), dtype=float)
    return short_curve(np.linspace(0, 1, len(y)), y)


def spectrum() -> tuple[Ours, list[Peer]]:
    y = polars.read_csv(ROOT / "docs/data/spectrum.csv", comment_prefix="#").to_numpy()[:, 1].astype(float)
    return short_curve(np.linspace(0, 1, len(y)), y)


def recording(name: str) -> tuple[Ours, list[Peer]]:
    random = np.random.default_rng(2)
    signal = RECORDINGS[name](random)
    shared(np.linspace(0, 1, len(signal)), signal + 0.1 * random.standard_normal(len(signal)))
    return library("automatic"), in_r("smooth.spline", None)


def narrow(rows: int, count: int) -> tuple[Ours, list[Peer]]:
    spline = peers.least_squares_spline(*sine(rows, ordered=True), count)
    return library(f"gaussians:{count}"), [Peer("SciPy's least-squares spline", timed(spline), 0.1)]


def stack(size: int) -> tuple[Ours, list[Peer]]:
    x = np.linspace(0, 1, size)
    curves = np.exp(-(((x[:, None] - RANDOM.random(size)) / 0.1) ** 2)) + 0.05 * RANDOM.standard_normal((size, size))
    shared(curves, x)
    return library("stack:51"), [Peer("RidgeCV, a penalty a curve", timed(peers.ridge_stack(x, curves)), 0.1)]


def big_file(rows: int, *flags: object) -> tuple[Ours, list[Peer]]:
    polars.DataFrame(dict(zip("xy", sine(rows), strict=True))).write_csv(TABLE)
    ours = command("fit", TABLE, "--count", 51, "--width", 0.03, *flags)
    return ours, [Peer("polars, only reading it", untested(lambda: polars.read_csv(TABLE)), None)]


def spreadsheet_to_picture() -> tuple[Ours, list[Peer]]:
    sheet = ROOT / "docs/data/random-poly-Gauss.xlsx"
    script = untested(lambda: output(sys.executable, HERE / "lab_script.py", sheet, FIGURE))
    return command("gauss", sheet, 51, 0.3, 1e-9, "--plot", FIGURE), [
        Peer("pandas, NumPy and matplotlib", script, None)
    ]


R_SERIES = ["co2", "sunspot.year"]
CASES: dict[str, Case] = {
    "evidence fit, 10⁶ shuffled rows, 51 Gaussians": lambda: evidence_fit(10**6, 51),
    "evidence fit, 10⁷ shuffled rows, 51 Gaussians": lambda: evidence_fit(10**7, 51),
    "evidence fit, 100 rows, 10 Gaussians": lambda: evidence_fit(100, 10),
    "evidence fit, 10⁵ rows, 1,000 narrow Gaussians": lambda: evidence_fit(10**5, 1000),
    "evidence fit, 10⁶ rows, 5,000 narrow Gaussians": lambda: narrow(10**6, 5000),
    "evidence fits, 2,000 curves of 2,000 rows": lambda: stack(2000),
    "mean and sd at 10⁶ points": band,
    "ridge at a given λ, 1,000 by 20": lambda: given_penalty(1000, 20),
    "ridge at a given λ, 100,000 by 200": lambda: given_penalty(100_000, 200),
    "evidence fit, 100,000 by 200": lambda: evidence_on_features(100_000, 200),
    "evidence fit, 200 by 10,000": lambda: evidence_on_features(200, 10_000),
    "leave-one-out path of 100 values, 100,000 by 200": path,
    "automatic fit, 500 rows": lambda: automatic(500),
    **{f"automatic fit, R's `{name}`": partial(series_of_r, name) for name in R_SERIES if shutil.which("Rscript")},
    "automatic fit, a spectrum of 401 rows": spectrum,
    "automatic fit, 2·10⁶ rows": lambda: automatic(2 * 10**6),
    **{f"automatic fit, 10⁵ rows of {name}": partial(recording, name) for name in RECORDINGS},
    "`ridge fit` on a CSV of 4·10⁶ rows": lambda: big_file(4 * 10**6),
    "`ridge fit --plot` on a CSV of 10⁷ rows": lambda: big_file(10**7, "--plot", FIGURE),
    "`ridge gauss`, 101-row xlsx to PNG": spreadsheet_to_picture,
}


def milliseconds(seconds: float) -> str:
    return f"{float(f'{seconds * 1e3:.3g}'):,g}"


def rows_of(name: str, case: Case) -> Iterator[tuple[str, bool]]:
    """A line of the table for each peer, and whether the answers agree."""
    ours, others = case()
    (seconds, answer), (avx2_seconds, _) = ours("")(), ours("avx2")()
    for peer in others:
        theirs, reference = peer.side()
        gap = 0.0 if peer.tolerance is None else np.abs(answer - reference).max() / np.abs(reference).max()
        cells = [name, milliseconds(seconds), peer.name, milliseconds(theirs)]
        cells += [f"{float(f'{theirs / own:.3g}'):g}" for own in (seconds, avx2_seconds)]
        yield (
            f"| {' | '.join(cells)} | {'' if peer.tolerance is None else f'{gap:.0e}'} |",
            gap <= (peer.tolerance or 0),
        )


def main() -> int:
    output("cargo", "build", "--quiet", "--release", "--manifest-path", HERE / "Cargo.toml")
    output("cargo", "build", "--quiet", "--release", "--manifest-path", ROOT / "Cargo.toml", "-p", "ridge-cli")
    print("| job | ours, ms | peer | peer, ms | ratio | with AVX2 | answers differ by |")
    print("| --- | --: | --- | --: | --: | --: | --: |")
    disagreements = 0
    for name, case in CASES.items():
        if all(word in name for word in sys.argv[1:]):
            for line, agrees in rows_of(name, case):
                print(line if agrees else f"{line} DISAGREES", flush=True)
                disagreements += not agrees
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
