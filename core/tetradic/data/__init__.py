"""Tables, covariance matrices and independence facts, and their checks."""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from tetradic.data.covariance import Covariance
    from tetradic.data.facts import Facts, TrueGraph
    from tetradic.data.table import Table

Data: TypeAlias = "Table | Covariance | Facts | TrueGraph"
"""Each has `names`, `n`, `kind`, `lags` and `select(names)`."""
