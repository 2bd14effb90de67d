"""The steps of Monte, and its result."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.io.tabular import frames_of
from tetradic.io.writing import as_text
from tetradic.models.simulation.sampling import Sample
from tetradic.results import Result, plain


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MonteResult(Result):
    """Its text is a file: CSV for rows, and otherwise a TETRAD section."""

    is_product = True

    data: Table | Sample | Covariance
    """Very many rows stay a Sample, which draws them block by block as they are written."""

    @property
    def product(self) -> Inputs:
        return Inputs(self.data, result=self)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return repr(self.data)

    def __str__(self) -> str:
        if isinstance(self.data, Sample):
            raise InputError("these are too many rows to print. Save them with -o.")
        is_rows = isinstance(self.data, Table) and self.data.weights is None
        return as_text(self.product, "csv" if is_rows else "sections")

    def to_frame(self, key: str | None = None, backend: str = "polars") -> Any:
        """The data, as they would be saved in a table."""
        import narwhals as nw
        import polars as pl

        frame = nw.from_native(pl.concat(frames_of(self.product)))
        return frame.lazy().collect(backend).to_native()  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """Under `data`, `rows` is None if they are too many to hold."""
        data = self.data
        shown: dict[str, Any] = {"kind": data.kind, "names": data.names, "n": data.n}
        if isinstance(data, Covariance):
            shown["matrix"] = data.matrix
        elif isinstance(data, Sample):
            shown["rows"] = None
        elif data.kind == "continuous":
            shown["rows"] = data.numbers
        else:
            columns = zip(data.levels, data.codes, strict=True)
            shown["rows"] = np.array([np.array(v, object)[codes] for v, codes in columns]).T
            shown |= {} if data.weights is None else {"counts": data.weights.astype(np.int64)}
        return {"data": plain(shown), "warnings": list(self.warnings), "settings": self.settings}
