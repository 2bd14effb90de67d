"""Tables in files: delimited text, workbooks, Parquet, and SPSS, Stata and SAS files."""

from __future__ import annotations

from pathlib import Path
from typing import Any, BinaryIO, ClassVar

import attrs

from tetradic import Exporter, Inputs, Reader, hookimpl
from tetradic.interfaces import TABLES, Plugin


@attrs.frozen
class Csv(Exporter):
    """A table with commas between its cells."""

    accepts = TABLES | {"covariance", "study"}
    endings = (".csv",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.tables.writing import write_delimited

        write_delimited(content, file, ",")


@attrs.frozen
class Tsv(Exporter):
    """A table with tabs between its cells."""

    accepts = TABLES | {"covariance", "study"}
    endings = (".tsv", ".tab")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.tables.writing import write_delimited

        write_delimited(content, file, "\t")


@attrs.frozen
class Parquet(Exporter):
    """A table in Parquet."""

    accepts = TABLES | {"covariance", "study"}
    endings = (".parquet", ".pq")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.tables.writing import write_parquet

        write_parquet(content, file)


@attrs.frozen
class Xlsx(Exporter):
    """A table in an Excel workbook."""

    accepts = TABLES | {"covariance", "study"}
    endings = (".xlsx",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.tables.xlsx import write_workbook

        write_workbook(content, file)


@attrs.frozen
class Ods(Exporter):
    """A table in an OpenDocument spreadsheet."""

    accepts = TABLES | {"covariance", "study"}
    endings = (".ods",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.tables.ods import write_spreadsheet

        write_spreadsheet(content, file)


class _Statistical(Exporter):
    accepts = TABLES | {"covariance"}

    flavour: ClassVar[str]
    """As in the names of pyreadstat's functions."""
    keywords: ClassVar[dict[str, Any]] = {}

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.tables.statistical import write_file

        write_file(content, file, self.flavour, self.keywords)


@attrs.frozen
class Sav(_Statistical):
    """A table for SPSS."""

    endings = (".sav",)
    flavour = "sav"


@attrs.frozen
class Zsav(_Statistical):
    """A compressed table for SPSS."""

    endings = (".zsav",)
    flavour = "sav"
    keywords: ClassVar[dict[str, Any]] = {"compress": True}


@attrs.frozen
class Dta(_Statistical):
    """A table for Stata."""

    endings = (".dta",)
    flavour = "dta"


@attrs.frozen
class Xpt(_Statistical):
    """A table in SAS's transport format."""

    endings = (".xpt",)
    flavour = "xport"


@attrs.frozen
class DelimitedReader(Reader):
    """A table in text, with any separator. It takes the files that no other reader does."""

    name = "delimited"
    priority = -1

    @classmethod
    def recognises(cls, head: str) -> bool:
        return True

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tables.delimited import read

        return read(path)


@attrs.frozen
class WorkbookReader(Reader):
    """The first table in an Excel or OpenDocument workbook."""

    name = "workbook"
    endings = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tables.excel import read

        return read(path)


@attrs.frozen
class ParquetReader(Reader):
    """A table in Parquet."""

    name = "parquet"
    endings = (".parquet", ".pq")

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tables.parquet import read

        return read(path)


@attrs.frozen
class StatisticalReader(Reader):
    """A table from SPSS, Stata or SAS."""

    name = "statistical"
    endings = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tables.statistical import read

        return read(path)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [
        Csv,
        Tsv,
        Parquet,
        Xlsx,
        Ods,
        Sav,
        Zsav,
        Dta,
        Xpt,
        DelimitedReader,
        WorkbookReader,
        ParquetReader,
        StatisticalReader,
    ]
