"""Cross-fitted predictions: each row's come from a model that was fitted without it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.running import current
from tetradic_plugins.effects.sample import Sample
from tetradic_plugins.effects.terms import Term, design, deviance, expit, fitted, select

FOLDS = 5
MOST_TRAINING_ROWS = 200_000
_CHUNK = 100_000
_ROUNDS, _MOST_ROUNDS = 10, 300

Columns = Sequence[Floats]
Predictor = Callable[[Columns], Floats]
Setting = Callable[[Columns], Columns]
"""Gives the columns of some rows as an intervention would leave them."""


@attrs.frozen
class Learners:
    """By default, a regression on selected terms, with boosted trees for what that misses."""

    sample: Sample
    seed: int
    regressor: Any = None
    classifier: Any = None

    def folds(self) -> Ints:
        """Whole clusters stay together. Otherwise each fold gets its share of each arm."""
        s, count = self.sample, FOLDS if self.sample.n <= MOST_TRAINING_ROWS else 2
        if s.clusters is not None and not s.crossed and s.clusters.max() >= 2 * FOLDS:
            order = np.random.default_rng(self.seed).permutation(s.clusters.max() + 1)
            return np.asarray(order[s.clusters] % count)
        strata = 2 * s.x * bool(s.arms) + s.y * s.binary
        folds = np.empty(s.n, np.int64)
        folds[np.argsort(strata, kind="stable")] = np.arange(s.n) % count
        return folds

    def predict(
        self,
        columns: Columns,
        y: Floats,
        binary: bool = False,
        *,
        causes: int = 0,
        settings: Sequence[Setting] = (list,),
        kept: Sequence[Term] = (),
        trees: bool = True,
    ) -> tuple[Floats, list[Term]]:
        """Rows × settings of the mean of y, and the terms that were selected.

        The last `causes` columns are the cause. Trees split on it only if it is discrete.
        """
        s, folds, size = self.sample, self.folds(), len(columns)
        if not size:
            return np.full((s.n, len(settings)), s.mean(y)), []
        own = self.classifier if binary else self.regressor
        terms = []
        if own is None:
            terms = select(columns, y, s.weights, binary, range(size - causes, size), kept)
        split = (size if s.arms else size - causes) * trees
        predictions = np.empty((s.n, len(settings)))

        def fit(fold: int) -> None:
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            seen, held = (
                _Rows([c[rows] for c in columns], y[rows], s.weights[rows])
                for rows in (train[:MOST_TRAINING_ROWS], test[: _CHUNK // 4])
            )
            if own is None:
                model = _boosted(terms, split, seen, held, binary, self.seed)
            else:
                model = _supplied(own, seen, binary, self.seed)
            for rows in np.split(test, range(_CHUNK, len(test), _CHUNK)):
                part = [c[rows] for c in columns]
                for place, setting in enumerate(settings):
                    current().check_time()
                    predictions[rows, place] = model(setting(part))

        current().map(fit, np.unique(folds).tolist())
        return predictions, terms


@attrs.frozen
class _Rows:
    columns: Columns
    y: Floats
    weights: Floats


def _features(columns: Columns) -> Any:
    return np.array(columns, np.float32).T


def _boosted(
    terms: list[Term], split: int, seen: _Rows, held: _Rows, binary: bool, seed: int
) -> Predictor:
    """Trees on the first `split` columns are added while they improve the held-out fit."""
    matrix = design(terms, seen.columns, len(seen.y))
    beta = fitted(matrix, seen.y, seen.weights, binary)
    start, booster, rounds = matrix @ beta, None, 0
    del matrix
    # A curve can run wild beyond the rows that it was fitted to.
    least, most = start.min() - np.ptp(start) / 2, start.max() + np.ptp(start) / 2

    def regression(columns: Columns) -> Floats:
        return np.asarray(design(terms, columns, len(columns[0])) @ beta).clip(least, most)

    if split and np.ptp(seen.y):
        import lightgbm

        large = len(seen.y) > 20_000
        options = {
            "objective": "binary" if binary else "l2", "learning_rate": 0.2 if large else 0.15,
            "num_leaves": 24 if large else 8, "min_data_in_leaf": 20, "lambda_l2": 5,
            "max_bin": 63, "bin_construct_sample_cnt": 20_000 if large else 500,
            "feature_pre_filter": False, "force_col_wise": True,
            "num_threads": 1, "deterministic": True, "seed": seed % 2**31, "verbose": -1,
        }  # fmt: skip
        rows = lightgbm.Dataset(
            _features(seen.columns[:split]), seen.y, weight=seen.weights, init_score=start,
            params=options,
        )  # fmt: skip
        booster, features = lightgbm.Booster(options, rows), _features(held.columns[:split])
        score = regression(held.columns)
        best = deviance(score, held.y, held.weights, binary)
        while rounds < (_MOST_ROUNDS // 2 if large else _MOST_ROUNDS):
            current().check_time()
            if any(booster.update() for _ in range(_ROUNDS)):  # no split is left
                break
            score += booster.predict(features, rounds, _ROUNDS, raw_score=True, num_threads=1)
            loss = deviance(score, held.y, held.weights, binary)
            if loss > best * (1 - 2 / max(len(held.y), 1000)):  # no more than chance would gain
                break
            best, rounds = loss, rounds + _ROUNDS

    def predict(columns: Columns) -> Floats:
        score = regression(columns)
        if booster is not None and rounds:
            features = _features(columns[:split])
            score += booster.predict(features, 0, rounds, raw_score=True, num_threads=1)
        return expit(score) if binary else score

    return predict


def _supplied(learner: Any, seen: _Rows, binary: bool, seed: int) -> Predictor:
    """A copy of the caller's scikit-learn estimator, seeded unless it has a seed."""
    needed = ("fit", "get_params", "predict_proba" if binary else "predict")
    if not all(hasattr(learner, method) for method in needed):
        what = "classifier" if binary else "regressor"
        raise InputError(f"{what} must be a scikit-learn {what}, with {', '.join(needed)}.")
    from sklearn.base import clone

    model = clone(learner)
    unseeded = [
        k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
    ]
    model.set_params(**dict.fromkeys(unseeded, seed % 2**31))
    if not np.ptp(seen.y):
        return lambda columns: np.full(len(columns[0]), seen.y[0])
    model.fit(np.column_stack(seen.columns), seen.y)
    if binary:
        return lambda columns: model.predict_proba(np.column_stack(columns))[:, 1]
    return lambda columns: model.predict(np.column_stack(columns))
