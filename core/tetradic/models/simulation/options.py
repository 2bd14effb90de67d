"""The options for drawing a model's parameters at random."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from tetradic.errors import InputError
from tetradic.options import Names, NonNegative, Share, option


@attrs.frozen(kw_only=True)
class LinearOptions:
    """How to make a linear model."""

    low: NonNegative = option(0.5, "The least size of a drawn coefficient.")
    high: NonNegative = option(1.5, "The greatest size of a drawn coefficient.")
    negative: Share = option(0.0, "The chance that a drawn coefficient is made negative.")
    errors: Names | Mapping[str, Any] = option(
        (),
        "The errors, as uniform:LOW:HIGH, or normal, exponential or laplace with :MEAN:VARIANCE; "
        "for one variable, as x=uniform:-5:5. By default, normal:0:1.",
    )
    curves: Share = option(0.0, "The chance that an edge is a curve, and not a line.")

    def __attrs_post_init__(self) -> None:
        if not self.low <= self.high < float("inf"):
            raise InputError(f"high must be finite and at least low, which is {self.low}.")


@attrs.frozen(kw_only=True)
class BayesOptions:
    """How to make a Bayes network."""

    categories: Names | int | Mapping[str, int] = option(
        (), "How many categories each variable has; for one variable, as x=3. By default, 2."
    )
    values: Names | Mapping[str, Any] = option(
        (), "The categories' values, as low:high; for one variable, as x=2:0:4. By default, from 0."
    )
    tables: Literal["random", "uniform"] = option(
        "random", "Draw each row of probabilities, or write the uniform template for editing."
    )


ModelOptions = LinearOptions | BayesOptions
MODEL_OPTIONS: dict[str, type[ModelOptions]] = {"linear": LinearOptions, "bayes": BayesOptions}
