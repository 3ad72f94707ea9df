"""Each Python peer with its best settings. A job returns the answer that is compared with ours."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_lsq_spline, make_smoothing_spline
from sklearn.linear_model import BayesianRidge, Ridge, RidgeCV
from whittaker_eilers import WhittakerSmoother

Array = NDArray[np.float64]
Job = Callable[[], Array]
GRID = np.linspace(0.05, 0.95, 19)


def gaussians(x: Array, count: int) -> Array:
    distance = (x.reshape(-1, 1) - np.linspace(0, 1, count)) * ((count - 1) / 1.5)
    # The cap keeps exp clear of slow subnormal results.
    np.minimum(np.square(distance, out=distance), 60, out=distance)
    return np.exp(np.negative(distance, out=distance), out=distance)


def evidence(intercept: bool = False) -> BayesianRidge:
    """With no hyperpriors, which makes it the same model as ours."""
    return BayesianRidge(alpha_1=0, alpha_2=0, lambda_1=0, lambda_2=0, fit_intercept=intercept)


def tuned_numpy(x: Array, y: Array) -> Job:
    """The fastest peer found: a cache-blocked Gram matrix, then re-estimation on its eigenvalues."""

    def job() -> Array:
        centres = np.linspace(0, 1, 51)[:, None] / 0.03
        gram, moment, block = np.zeros((51, 51)), np.zeros(51), np.empty((51, 1000))
        for start in range(0, len(x), 1000):
            np.square(np.subtract(x[start : start + 1000] / 0.03, centres, out=block), out=block)
            np.exp(np.negative(np.minimum(block, 60, out=block), out=block), out=block)
            gram += block @ block.T
            moment += block @ y[start : start + 1000]
        values, vectors = np.linalg.eigh(gram)
        projections, total, penalty = vectors.T @ moment, y @ y, 1.0
        for _ in range(10):
            weights, gamma = projections / (values + penalty), np.sum(values / (values + penalty))
            rss = total - 2 * weights @ projections + values @ weights**2
            penalty = gamma / (weights @ weights) * rss / (len(x) - gamma)
        return gaussians(GRID, 51) @ (vectors @ weights)

    return job


def bayesian_ridge(x: Array, y: Array, count: int) -> Job:
    return lambda: gaussians(GRID, count) @ evidence().fit(gaussians(x, count), y).coef_


def bayesian_band(x: Array, y: Array) -> Job:
    model = evidence().fit(gaussians(x, 51), y)
    return lambda: np.concatenate([part[:50] for part in model.predict(gaussians(x, 51), return_std=True)])


def ridge(x: Array, y: Array, penalty: float) -> Job:
    return lambda: Ridge(penalty).fit(x, y).coef_


def ridge_path(x: Array, y: Array) -> Job:
    search = RidgeCV(np.logspace(-3, 6, 100), store_cv_results=True)
    return lambda: np.sqrt(search.fit(x, y).cv_results_.mean(axis=0))


def spline(x: Array, y: Array) -> Job:
    return lambda: make_smoothing_spline(x, y)(GRID)


def least_squares_spline(x: Array, y: Array, count: int) -> Job:
    knots = np.r_[[0] * 3, np.linspace(0, 1, count - 2), [1] * 3]
    return lambda: make_lsq_spline(x, y, knots, method="norm-eq")(GRID)


def whittaker(x: Array, y: Array) -> Job:
    values = y.tolist()

    def job() -> Array:
        best = WhittakerSmoother(1.0, 2, len(values)).smooth_optimal(values, False).get_optimal()
        return np.interp(GRID, x, best.get_smoothed())

    return job


def ridge_stack(x: Array, curves: Array) -> Job:
    search, design = RidgeCV(np.logspace(-4, 3, 15), alpha_per_target=True), gaussians(x, 51)
    return lambda: search.fit(design, curves).predict(gaussians(GRID, 51))[:, 0]
