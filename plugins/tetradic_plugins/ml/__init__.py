"""Maximum-likelihood estimation of linear models."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import Estimator, Inputs, hookimpl
from tetradic.interfaces import LINEAR, Plugin

if TYPE_CHECKING:
    from tetradic_plugins.ml.result import LinearFit


@attrs.frozen
class ML(Estimator):
    """Maximum likelihood for a linear model, with standard errors and a test of fit."""

    accepts = LINEAR
    priority = 1

    def fit(self, inputs: Inputs, seed: int) -> LinearFit:
        from tetradic_plugins.ml.checks import checked_fit
        from tetradic_plugins.ml.result import LinearFit

        return LinearFit.of(checked_fit(inputs), inputs.data)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [ML]
