"""What the writers of jobs for other programs share: safe names, comments and numbers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

import attrs
import numpy as np

from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.encoding import coding
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.inputs import Inputs
from tetradic.options import as_names
from tetradic.running import current
from tetradic.sem.identification import unidentified
from tetradic.sem.preparation import expand_categories, model_and_numbers, specification_for
from tetradic.sem.signs import oriented
from tetradic.sem.specification import Parameter, Specification
from tetradic.sem.survey.data import needs_survey
from tetradic.sem.survey.items import with_items

TITLE = "Linear model written by tetradic"
WIDTH = 79

_MOST_CHECKED = 1000
_DIGITS = 14
_WIDEST_UNITS = 300


def model_and_items(content: Inputs, causes: bool) -> tuple[Specification, Table | Covariance]:
    """The model and its data as `estimate` takes them. With `causes`, those covary."""
    if isinstance((content := expand_categories(content)).data, Table) and content.has_graph:
        model, table = specification_for(content.model, content.main_graph()), content.data
        table = attrs.evolve(table, units=None) if table.lags else table
        continuous = as_names(current().options.get("continuous"))
        content = attrs.evolve(content, data=with_items(model, table, continuous))
    model, data = model_and_numbers(content)
    return model.with_covarying_causes() if causes else model, data


def job_of(content: Inputs, method: str | None, causes: bool) -> tuple[Specification, Covariance]:
    """For a program that is given covariances, and fits them by maximum likelihood."""
    model, data = model_and_items(content, causes)
    model.require_covariances("this format")
    if isinstance(data, Table) and method is None:
        if data.ordinal or not data.complete:
            raise InputError(
                f"this format cannot hold {'ordinal items' if data.ordinal else 'rows with gaps'}. "
                "Save as .R, or add --method ml for the covariances of the complete rows."
            )
        if needs_survey(model, data, None):
            current().warn("The rows are not normal, and this job's errors and test assume so.")
    return matrix_job(model, covariance_of(data))


def matrix_job(
    specification: Specification, covariance: Covariance
) -> tuple[Specification, Covariance]:
    """The model with the signs that `estimate` gives. One that is not identified gets a warning."""
    if specification.markers and np.linalg.eigvalsh(covariance.correlation)[0] > 1e-9:
        specification = oriented(specification, covariance.correlation)
    if len(specification.parameters) <= _MOST_CHECKED and (lost := unidentified(specification)):
        names = listed(parameter.name for parameter in lost)
        current().warn(f"The model is not identified: no data could determine {names}.")
    for line in coding(specification.categories, specification.measured):
        current().warn(f"{line}.")
    if (units := covariance.deviations).max() > _WIDEST_UNITS * units.min():
        large, small = (covariance.names[v] for v in (units.argmax(), units.argmin()))
        current().warn(
            f"'{large}' varies far more than '{small}', and other programs may then fail to "
            "converge or to give standard errors. If so, divide it by a power of ten."
        )
    return specification, covariance


def equations_of(specification: Specification) -> dict[str, list[Parameter]]:
    """The paths into each variable that has any."""
    found: dict[str, list[Parameter]] = {name: [] for name in specification.names}
    for parameter in specification.parameters:
        if parameter.is_path and parameter.value != 0:
            found[parameter.edge.b].append(parameter)
    return {name: paths for name, paths in found.items() if paths}


def equal_sets(specification: Specification) -> list[list[Parameter]]:
    found: dict[str, list[Parameter]] = {}
    for parameter in specification.parameters:
        if parameter.label and parameter.value is None:
            found.setdefault(parameter.label, []).append(parameter)
    return [equal for equal in found.values() if len(equal) > 1]


class Namer:
    """Hands out names of ASCII letters, digits and `extra`, which differ in more than case."""

    def __init__(self, width: int, reserved: str, extra: str = "_", cased: bool = False) -> None:
        self._width, self._fold = width, str if cased else str.upper
        self._reserved = re.compile(reserved, 0 if cased else re.IGNORECASE)
        self._unfit = re.compile(f"[^A-Za-z0-9{extra}]+")
        self._taken: set[str] = set()
        self._counts: dict[str, int] = {}

    def names(self, wanted: Iterable[str], prefix: str = "") -> dict[str, str]:
        """A name for each. Those that can stay as they are choose first."""
        wanted = list(wanted)
        first = sorted(wanted, key=lambda name: self._cleaned(prefix + name) != prefix + name)
        found = {name: self.name(prefix + name) for name in first}
        return {name: found[name] for name in wanted}

    def name(self, wanted: str) -> str:
        name = stem = self._cleaned(wanted)
        while self._fold(name) in self._taken or self._reserved.fullmatch(name):
            count = self._counts[stem] = self._counts.get(stem, 1) + 1
            name = f"{stem[: self._width - len(str(count)) - 1]}_{count}"
        self._taken.add(self._fold(name))
        return name

    def _cleaned(self, name: str) -> str:
        letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        name = self._unfit.sub("_", "".join(letters))
        name = name if name[:1].isalpha() else f"x{name}"
        # Names often differ only in a final number, so that is kept.
        stem = name[:-3] + name[-3:].rstrip("0123456789")
        return stem[: self._width - len(name) + len(stem)] + name[len(stem) :]


def mapping(names: Mapping[str, str], opening: str, closing: str = "") -> Iterator[str]:
    """Comments that give the original of each changed name, in characters that are inert."""
    for original, name in names.items():
        if original != name:
            safe = re.sub(r"[^A-Za-z0-9_. -]", lambda m: f"<U+{ord(m[0]):04X}>", original)
            text, room = f"{name} = [{safe}]", WIDTH - len(opening + closing) - 4
            for start in range(0, len(text), room):
                more = "..." if start + room < len(text) else ""
                yield f"{opening}{text[start : start + room]}{more}{closing}"


def decimal(value: float) -> str:
    """A number without an exponent, whose E could be taken for an error term."""
    text = np.format_float_positional(value, _DIGITS, fractional=False, trim="0")
    if len(text) > 40:
        raise InputError(f"{value:g} is too far from 1 to write in full. Rescale the variable.")
    return text


def signed(terms: Iterable[str]) -> list[str]:
    """The terms of a sum, each with the sign that joins it to those before."""
    first, *others = terms
    return [first, *(f"- {term[1:]}" if term[0] == "-" else f"+ {term}" for term in others)]


def wrapped(words: Iterable[str], first: str = "", later: str | None = None) -> Iterator[str]:
    """Lines that break only between the words, and start with `first` and then `later`."""
    line, empty = first, True
    for word in words:
        if not empty and len(line) + len(word) >= WIDTH:
            yield line
            line, empty = first if later is None else later, True
        line, empty = line + ("" if empty else " ") + word, False
    if not empty:
        yield line


def triangle(covariance: Covariance, indent: str = "") -> Iterator[str]:
    for i, row in enumerate(covariance.matrix.tolist()):
        yield from wrapped(map(decimal, row[: i + 1]), indent)
