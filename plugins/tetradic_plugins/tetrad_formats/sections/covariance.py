"""/covariance: the sample size, the names, then the lower triangle, with line breaks anywhere."""

import re
from collections.abc import Iterator

import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.words import Line, Quoted, Section, number, quote


def read(section: Section) -> Inputs:
    lines = section.lines
    if not lines or not re.fullmatch(r"\d{1,18}", lines[0].words[0]):
        raise InputError("/covariance must begin with the sample size.", section.where)
    n = int(lines[0].words.pop(0))
    names: list[str] = []
    rows: list[Line] = []
    for words, where in lines:
        start = 0
        while not rows and start < len(words) and not _is_number(words[start]):
            start += 1
        names += map(str, words[:start])
        if words[start:]:
            rows.append(Line(words[start:], where))
    values = [np.nan if x == "*" else number(x, where) for words, where in rows for x in words]
    size, needed = len(names), len(names) * (len(names) + 1) // 2
    if size and len(values) == size * size:
        return Inputs(Covariance(names, np.reshape(values, (size, size)), n, section.where))
    if len(values) != needed or not size:
        odd = next((row for i, row in enumerate(rows, 1) if len(row.words) != i), section)
        raise InputError(
            f"the lower triangle for {size} variables has {needed} numbers, "
            f"but there are {len(values)}. Check each row, and quote any name with a space.",
            odd.where,
        )
    matrix = np.zeros((size, size))
    half = np.tri(size, dtype=bool)
    if [len(row.words) for row in rows] == list(range(size, 0, -1)):
        half = half.T  # the upper triangle
    matrix[half] = matrix.T[half] = values
    return Inputs(Covariance(names, matrix, n, section.where))


def _is_number(word: str) -> bool:
    return not isinstance(word, Quoted) and bool(re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", word))


def lines(covariance: Covariance) -> Iterator[str]:
    yield from ("/covariance", str(covariance.n), " ".join(map(quote, covariance.names)))
    for i, row in enumerate(covariance.matrix):
        yield " ".join(map(repr, row[: i + 1].tolist()))
