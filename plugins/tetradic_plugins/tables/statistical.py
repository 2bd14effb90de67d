"""SPSS, Stata and SAS files. A variable whose every value has a label is a category."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from tetradic.data.sheet import Coded, Column, Role, Sheet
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


def read(path: Path) -> Inputs:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            "SPSS, Stata and SAS files need an extra: pip install 'tetradic[stats]'.", str(path)
        ) from None
    reader = getattr(pyreadstat, _FUNCTIONS[path.suffix.lower()])
    try:
        frame, about = reader(os.fspath(path), output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(f"cannot read it: {error}. Save it again.", str(path)) from None
    sheet = of_frame(frame, str(path))
    columns = {name: sheet.column(name) for name in sheet.names}
    roles: dict[str, Role] = dict(sheet.roles)
    for name, labels in about.variable_value_labels.items():
        if name in sheet.places and (coded := _labelled(columns[name], labels)):
            columns[name] = coded
            roles[name] = "ordinal" if about.variable_measure.get(name) == "ordinal" else "discrete"
    for name, measure in about.variable_measure.items():
        if measure == "ordinal" and name in sheet.places:
            roles[name] = "ordinal"
    return Inputs(Sheet.of_columns(sheet.names, [*columns.values()], roles=roles, source=str(path)))


def _labelled(column: Column, labels: dict[Any, str]) -> Coded | None:
    """The levels stay numbers, so that codes mean what they do in the same table saved as text."""
    coded = Coded.of_numbers(np.asarray(column))
    return coded if coded.labels and all(level in labels for level in coded.labels) else None


MOST_CELLS = 10**8


def write_file(content: Inputs, file: BinaryIO, flavour: str, keywords: dict[str, Any]) -> None:
    try:
        import pyreadstat
    except ImportError:
        raise InputError("this format needs an extra: pip install 'tetradic[stats]'.") from None
    if rows_in(content) * len(getattr(content.data, "names", ())) > MOST_CELLS:
        raise InputError(f"this format is limited to {MOST_CELLS} cells. Save as .parquet.")
    frame = pl.concat(frames_of(content, typeless=True))
    frame = frame.cast({pl.Int64: pl.Float64}).cast({pl.selectors.enum(): pl.String})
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
