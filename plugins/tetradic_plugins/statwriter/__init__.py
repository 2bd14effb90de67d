"""STATwriter: jobs for EQS, LISREL, CALIS and lavaan, and the reader of lavaan's syntax."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

import attrs

from tetradic import Exporter, Inputs, Reader, hookimpl
from tetradic.interfaces import Plugin
from tetradic.io.exporting import WITH_GRAPH, write_lines


@attrs.frozen
class Eqs(Exporter):
    """An EQS job: a linear model with its covariance matrix."""

    accepts = WITH_GRAPH
    endings = (".eqs",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.eqs import lines
        from tetradic_plugins.statwriter.jobs import job_of

        write_lines(lines(*job_of(content)), file)


@attrs.frozen
class Lisrel(Exporter):
    """A LISREL job in matrix syntax: a linear model with its covariance matrix."""

    accepts = WITH_GRAPH
    endings = (".ls8", ".lis")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.jobs import job_of
        from tetradic_plugins.statwriter.lisrel import lines

        write_lines(lines(*job_of(content)), file)


@attrs.frozen
class Calis(Exporter):
    """A SAS job for PROC CALIS: a linear model with its covariance matrix."""

    accepts = WITH_GRAPH
    endings = (".sas",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.calis import lines
        from tetradic_plugins.statwriter.jobs import job_of

        write_lines(lines(*job_of(content)), file)


@attrs.frozen
class Lavaan(Exporter):
    """An R script that fits a linear model to its covariance matrix with lavaan."""

    accepts = WITH_GRAPH
    endings = (".r",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.statwriter.jobs import job_of
        from tetradic_plugins.statwriter.lavaan import lines

        write_lines(lines(*job_of(content)), file)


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
