"""Linear models by maximum likelihood, or by the relative of it that the data call for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import attrs

from tetradic import Estimator, Inputs, hookimpl, option
from tetradic.interfaces import LINEAR, Plugin
from tetradic.options import Names

if TYPE_CHECKING:
    from tetradic_plugins.ml.result import LinearFit


@attrs.frozen
class ML(Estimator):
    """Maximum likelihood for a linear model, or the robust or ordinal fit that the data need."""

    accepts = LINEAR
    handles = ("groups", "units", "ordinal")
    priority = 1

    method: Literal["ml", "fiml", "mlm", "mlr", "wlsmv"] | None = option(
        None, "How to fit. By default it follows from the data. ml and mlm use only complete rows."
    )
    equal: Names = option((), "Kinds of parameter that the groups share, such as loadings.")
    invariance: bool = option(False, "Test in turn whether the groups share loadings and so on.")
    against: str | Path | None = option(
        None, "A model to test against, nested in this or around it."
    )
    covary_causes: bool = option(False, "Let the measured variables without causes covary.")
    factor_scores: bool = option(False, "Make each row's factor scores the product that is saved.")

    def fit(self, inputs: Inputs, seed: int) -> LinearFit:
        from tetradic_plugins.ml.steps import fitted

        return fitted(inputs, self)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [ML]
