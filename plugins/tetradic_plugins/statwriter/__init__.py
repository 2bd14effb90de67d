"""STATwriter: jobs for EQS, LISREL, CALIS and lavaan, and the reader of lavaan's syntax."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO, Literal

import attrs

from tetradic import Exporter, Inputs, Reader, hookimpl, option
from tetradic.interfaces import Plugin
from tetradic.io.exporting import WITH_GRAPH, write_lines
from tetradic.options import Names, as_names

_CAUSES = "Let the measured variables without causes covary."


@attrs.frozen
class _Job(Exporter):
    method: Literal["ml"] | None = option(
        None, "With ml, ordinal items count as numbers, and rows with gaps are left out."
    )
    covary_causes: bool = option(False, _CAUSES)


@attrs.frozen
class Eqs(_Job):
    """An EQS job: a linear model with its covariance matrix."""

    accepts = WITH_GRAPH
    endings = (".eqs",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.eqs import lines
        from tetradic_plugins.statwriter.jobs import job_of

        write_lines(lines(*job_of(content, self.method, self.covary_causes)), file)


@attrs.frozen
class Lisrel(_Job):
    """A LISREL job in matrix syntax: a linear model with its covariance matrix."""

    accepts = WITH_GRAPH
    endings = (".ls8", ".lis")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.jobs import job_of
        from tetradic_plugins.statwriter.lisrel import lines

        write_lines(lines(*job_of(content, self.method, self.covary_causes)), file)


@attrs.frozen
class Calis(_Job):
    """A SAS job for PROC CALIS: a linear model with its covariance matrix."""

    accepts = WITH_GRAPH
    endings = (".sas",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.calis import lines
        from tetradic_plugins.statwriter.jobs import job_of

        write_lines(lines(*job_of(content, self.method, self.covary_causes)), file)


@attrs.frozen
class Lavaan(Exporter):
    """An R script that fits a linear model with lavaan, by the method that estimate would use."""

    accepts = WITH_GRAPH
    endings = (".r",)
    handles = ("groups", "units", "ordinal")

    method: Literal["ml", "fiml", "mlm", "mlr", "wlsmv"] | None = option(
        None, "How to fit, as in estimate. By default it follows from the data."
    )
    equal: Names = option((), "Kinds of parameter that the groups share, such as loadings.")
    covary_causes: bool = option(False, _CAUSES)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.jobs import model_and_items
        from tetradic_plugins.statwriter.lavaan_script import lines

        model, data = model_and_items(content, self.covary_causes)
        write_lines(lines(model, data, self.method, as_names(self.equal)), file)


@attrs.frozen
class Lav(Exporter):
    """A linear model alone, in the syntax of lavaan."""

    accepts = WITH_GRAPH
    endings = (".lav",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.lavaan import model_lines

        write_lines(model_lines(content), file)


@attrs.frozen
class LavaanReader(Reader):
    """A linear model in the syntax of lavaan."""

    name = "lavaan"
    endings = (".lav",)

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.statwriter.lavaan_syntax import read

        return read(path)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Eqs, Lisrel, Calis, Lavaan, Lav, LavaanReader]
