"""SPSS, Stata and SAS files. A variable that is nominal, or wholly labelled, is a category."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from tetradic.data.sheet import Coded, Column, Role, Sheet
from tetradic.data.table import Level
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.io.frames import of_frame
from tetradic.io.tabular import frames_of
from tetradic_plugins.tables.writing import rows_in

_FUNCTIONS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def _library(source: str) -> Any:
    try:
        import pyreadstat
    except ImportError:
        pyreadstat = None
    if not hasattr(pyreadstat, "PyreadstatError"):  # it came with 1.3.4
        raise InputError(
            "SPSS, Stata and SAS files need an extra, with pyreadstat 1.3.4 or later: "
            "pip install --upgrade 'tetradic[stats]'.",
            source,
        )
    return pyreadstat


def read(path: Path) -> Inputs:
    pyreadstat = _library(str(path))
    reader = getattr(pyreadstat, _FUNCTIONS[path.suffix.lower()])
    try:
        frame, about = reader(os.fspath(path), output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(f"cannot read it: {error}. Save it again.", str(path)) from None
    sheet = of_frame(frame, str(path))
    columns = {name: sheet.column(name) for name in sheet.names}
    roles: dict[str, Role] = dict(sheet.roles)
    meanings = {
        name: {code: text for code, text in labels.items() if not isinstance(code, str)}
        for name, labels in about.variable_value_labels.items()
        if name in sheet.places
    }
    for name in sheet.places:
        measure = about.variable_measure.get(name)
        if measure == "ordinal":
            roles[name] = "ordinal"
        elif coded := _categories(columns[name], meanings.get(name, {}), measure == "nominal"):
            columns[name], roles[name] = coded, "discrete"
    fields = {"roles": roles, "source": str(path), "value_labels": meanings}
    return Inputs(Sheet.of_columns(sheet.names, [*columns.values()], **fields))


def _categories(column: Column, labels: dict[float, str], nominal: bool) -> Coded | None:
    """The levels stay numbers, so that codes mean what they do in the same table saved as text."""
    if not (labels or nominal):
        return None
    coded = Coded.of_numbers(np.asarray(column))
    # SPSS calls new variables nominal unasked, so that alone does not make fractions codes.
    codes = all(x in labels or (nominal and isinstance(x, int)) for x in coded.labels)
    return coded if coded.labels and codes else None


MOST_CELLS = 10**8


def write_file(content: Inputs, file: BinaryIO, flavour: str, keywords: dict[str, Any]) -> None:
    pyreadstat = _library("")
    if rows_in(content) * len(getattr(content.data, "names", ())) > MOST_CELLS:
        raise InputError(f"this format is limited to {MOST_CELLS} cells. Save as .parquet.")
    types: dict[str, Any] = {}
    frame = pl.concat(frames_of(content, True, types if flavour == "sav" else None))
    if odd := [name for name in frame.columns if name.startswith(("^", "*"))]:
        raise InputError(f"this format cannot hold the name '{odd[0]}'. Save as .parquet.")
    frame = frame.cast({pl.Int64: pl.Float64}).cast({pl.selectors.enum(): pl.String})
    if types:
        keywords = keywords | {"variable_measure": {k: _measure(k, *types[k]) for k in types}}
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        try:
            getattr(pyreadstat, f"write_{flavour}")(frame, str(path), **keywords)
            _, about = getattr(pyreadstat, f"read_{flavour}")(
                str(path), metadataonly=True, output_format="dict"
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            if "Unable to write" in str(error):
                raise OSError(f"there is no room in {Path(folder).parent}") from None
            raise InputError(f"this format cannot hold it ({error}). Save as .parquet.") from None
        if changed := [name for name in frame.columns if name not in about.column_names]:
            raise InputError(f"this format cannot hold the name '{changed[0]}'. Save as .parquet.")
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _measure(name: str, kind: str, levels: tuple[Level, ...] | None) -> str:
    """SPSS's word for a type. Its ordinal variables are in the order of their numbers."""
    numbers = [level for level in levels or () if type(level) is int]
    if kind == "ordinal" and tuple(sorted(numbers)) != levels:
        raise InputError(f"this format cannot hold the order of '{name}'. Save as .parquet.")
    return {"continuous": "scale", "discrete": "nominal"}.get(kind, kind)
