"""Regressions that need the rows: robust errors, and the logistic model."""

from __future__ import annotations

import math
from typing import Literal

import attrs
import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.running.distributions import chi2_p, normal_quantile
from tetradic.sem.regression import Regression
from tetradic.sem.survey.samples import Rows, counted_units, keep_going

Method = Literal["ols", "robust", "logistic"]

_LEVEL = 0.002  # of each test of the errors, so that few normal samples lose the exact theory


class Design:
    """The complete rows of a table whose last variable is the target, with standard regressors.

    Coefficients end in the intercept.
    """

    def __init__(self, table: Table) -> None:
        means, deviations, _ = table.moments
        weights = np.ones(table.rows) if table.weights is None else table.weights
        self.rows = Rows(table.values, weights, None if table.units is None else table.units.codes)
        self.units = counted_units(self.rows)
        self.n, self.y, self.target = table.n, table.values[:, -1], table.names[-1]
        self.x = (table.values - means) / deviations
        self.x[:, -1] = 1
        self._back = np.diag([*1 / deviations[:-1], 1.0])
        self._back[-1, :-1] = -means[:-1] / deviations[:-1]

    def least_squares(self, plain: Regression, always: bool) -> tuple[str, Regression] | None:
        """The errors by unit (CR3), or HC3 if the residuals call for it. Otherwise None."""
        x, weights = self.x, self.rows.weights
        bread = np.asarray(np.linalg.inv((x.T * weights) @ x), np.float64)
        slopes = bread @ (x.T @ (weights * self.y))
        residuals = self.y - x @ slopes
        if self.units:
            meat = self._jackknife(residuals, bread)
        elif always or (plain.r2 < 1 and self._irregular(residuals)):
            leverages = np.einsum("ij,ij->i", x @ bread, x)
            # A row that decides a coefficient alone has no residual to tell its variance by.
            alone, typical = leverages > 1 - 1e-8, math.sqrt(plain.residual_variance)
            meat = self._meat(
                np.where(alone, typical, residuals / np.where(alone, 1, 1 - leverages))
            )
        else:
            return None
        covariance = self._back @ bread @ meat @ bread @ self._back.T
        df = self.units - 1 if self.units else plain.df
        found = attrs.evolve(plain, coefficients=self._back @ slopes, covariance=covariance, df=df)
        return "OLS-CR3" if self.units else "OLS-HC3", found

    def _meat(self, residuals: Floats) -> Floats:
        return self.rows.outer_sum(
            lambda rows: self.x[rows].T * residuals[rows], 16 * self.x.shape[1]
        )

    def _jackknife(self, residuals: Floats, bread: Floats) -> Floats:
        """The meat whose sandwich is the spread of the estimates when each unit is left out."""
        _, weights, units = self.rows
        assert units is not None
        order, root = np.argsort(units, kind="stable"), np.linalg.cholesky(bread)
        white, pulls = self.x @ root, []
        for own in np.split(order, np.flatnonzero(np.diff(units[order])) + 1):
            keep_going()
            weighted = white[own].T * weights[own]
            leverages, vectors = np.linalg.eigh(weighted @ white[own])
            left = np.where(leverages < 1 - 1e-8, 1 - leverages, 1)  # 1: only this unit has it
            pulls.append(vectors @ (weighted @ residuals[own] @ vectors / left))
        scores = np.linalg.solve(root.T, np.transpose(pulls))
        return np.asarray(scores @ scores.T * (1 - 1 / self.units))

    def _irregular(self, residuals: Floats) -> bool:
        """Whether the residuals' kurtosis is not normal, or their variance follows a regressor."""
        weights, n = self.rows.weights, self.n
        squares = (residuals / np.abs(residuals).max()) ** 2
        squares = squares * n / (weights @ squares) - 1
        spread = float(weights @ squares**2) / n
        if abs(1 - 3 / (spread + 1)) * math.sqrt(3 * n / 8) > normal_quantile(_LEVEL) + 10 / n**0.5:
            return True
        terms = np.hstack([self.x[:, :-1], self.x[:, :-1] ** 2])
        terms -= weights @ terms / n
        products, own = (terms.T * weights) @ terms, (weights * squares) @ terms
        if not len(own) or spread < 1e-9:
            return False
        # Koenker's test on all the terms at once, and on each alone.
        slopes, _, rank, _ = np.linalg.lstsq(products, own, rcond=1e-9)
        largest = float((own**2 / np.maximum(products.diagonal(), 1e-9 * n)).max()) / spread
        alone = chi2_p(largest, 1) * len(own) * 10
        return min(chi2_p(float(slopes @ own) / spread, int(rank)), alone) < _LEVEL

    def _log_odds(self, events: Bools, firth: bool) -> tuple[Floats, Floats, Floats] | None:
        """The slopes, chances and information at the maximum, if there is one."""
        from scipy.special import expit

        x, weights, slopes = self.x, self.rows.weights, np.zeros(self.x.shape[1])
        for _ in range(1000 if firth else 40):
            keep_going()
            chances = expit(x @ slopes)
            variances, residuals = chances * (1 - chances), events - chances
            information = (x.T * (weights * variances)) @ x
            if np.linalg.eigvalsh(information)[0] < 1e-10:
                break
            inverse = np.linalg.inv(information)
            if firth:
                leverages = variances * np.einsum("ij,ij->i", x @ inverse, x)
                residuals += leverages * (0.5 - chances)
                inverse = np.linalg.inv((x.T * (weights * variances * (1 + leverages))) @ x)
            step = inverse @ (x.T @ (weights * residuals))
            if np.abs(step).max() < 1e-9:
                return slopes, chances, information
            slopes = slopes + step / max(np.abs(step).max() / 3, 1)
        return None

    def logistic(self) -> tuple[str, Regression]:
        """The log odds of the target's greater value. R² is McFadden's.

        Where regressors predict it perfectly, Firth's penalty keeps the estimates finite.
        """
        x, weights, events = self.x, self.rows.weights, self.y == self.y.max()
        plain = self._log_odds(events, firth=False)
        if (found := plain or self._log_odds(events, firth=True)) is None:
            raise InputError("the logistic model did not converge. Use --method robust.")
        slopes, chances, information = found
        covariance = np.linalg.inv(information)
        if self.units:
            covariance = covariance @ self._meat(events - chances) @ covariance
        share = float(weights @ events) / self.n
        null = -self.n * (share * math.log(share) + (1 - share) * math.log(1 - share))
        fitted = float(weights @ np.logaddexp(0, np.where(events, -1, 1) * (x @ slopes)))
        return "logistic" if plain else "logistic-Firth", Regression(
            self._back @ slopes,
            self._back @ covariance @ self._back.T,
            df=self.units - 1 if self.units else self.n - len(slopes),
            r2=1 - fitted / null,
            residual_variance=float(weights @ (events - chances) ** 2) / self.n,
        )
