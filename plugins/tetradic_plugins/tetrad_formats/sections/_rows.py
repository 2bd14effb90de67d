"""What /raw, /continuousraw, /cellcount and /data share: names, then one row a line."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from tetradic.data.cells import MISSING, number_in
from tetradic.data.labels import change_as_numbers
from tetradic.data.sheet import Coded, Column, Role, Sheet, whole
from tetradic.data.table import Level, Table
from tetradic.data.type_inference import counts_in
from tetradic.errors import InputError, listed, unknown
from tetradic_plugins.tetrad_formats.words import Line, Quoted, Section, quote

_CHUNK = 1 << 16  # cells turned into text at a time


def read_rows(section: Section, role: Role | None, counted: bool = False) -> Sheet:
    """`role` is that of the variables that /variables does not declare."""
    lines, stated = section.lines, None
    if lines and len(lines[0].words) == 1 and isinstance(size := _level(lines[0].words[0]), int):
        lines, stated = lines[1:], size
    if not lines or all(not isinstance(_level(word), str) for word in lines[0].words):
        raise InputError(f"/{section.name} must begin with a line of names.", section.where)
    names, rows = [str(word) for word in lines[0].words], lines[1:]
    for words, where in rows:
        if len(words) != len(names) + counted:
            wanted = f"{len(names)} values" + " and a count" * counted
            raise InputError(
                f"expected {wanted}, but found {len(words)} words. Write * for a gap.", where
            )
    declared = _declarations(section.variables, names)
    columns: list[Column] = []
    roles: dict[str, Role] = {}
    for i, name in enumerate([*names, ""][: len(names) + counted]):
        own, levels = declared.get(name, (role, None)) if i < len(names) else ("continuous", None)
        columns.append(_column(rows, i, name, own, levels))
        if own and i < len(names):
            roles[name] = own
    sheet = Sheet.of_columns(
        names,
        columns[: len(names)],
        roles=roles,
        source=section.where.rpartition(", line ")[0],
        lines=np.array([int(where.rpartition(" ")[2]) for _, where in rows], np.int64),
    )
    if counted:
        sheet = attrs.evolve(sheet, weights=counts_in(sheet, "count", np.asarray(columns[-1])))
    cases = sheet.rows if sheet.weights is None else int(sheet.weights.sum())
    if stated not in (None, cases):
        raise InputError(f"it states {stated} cases, but holds {cases}. Correct it.", section.where)
    return sheet


def _level(word: str) -> Level:
    if isinstance(word, Quoted):
        return str(word)
    if word in ("True", "False"):
        return word == "True"
    return word if (value := number_in(word)) is None else whole(value)


def _levels(
    words: Sequence[str], declared: Sequence[Level] | None = None, role: Role | None = None
) -> list[Level]:
    """Numbers among categories stay text if one of them would change, as 01 and 1.10 would."""
    levels = [_level(word) for word in words]
    if declared is not None:
        # A bare word is text only if it is declared as text, and not as what it spells.
        texts = {x for x in declared if isinstance(x, str)}
        texts -= {str(x) for x in declared if not isinstance(x, str)}
        return [str(word) if word in texts else x for word, x in zip(words, levels, strict=True)]
    numbers = {word: x for word, x in zip(words, levels, strict=True) if type(x) in (int, float)}
    coded = Coded(list(numbers), np.arange(len(numbers)))
    if role == "continuous" or not change_as_numbers(coded, np.array([*numbers.values()], float)):
        return levels
    return [str(word) if word in numbers else x for word, x in zip(words, levels, strict=True)]


def _declarations(
    lines: Sequence[Line], names: Sequence[str]
) -> dict[str, tuple[Role, list[Level] | None]]:
    declared: dict[str, tuple[Role, list[Level] | None]] = {}
    known = set(names)
    for words, where in lines:
        name, rest = str(words[0]), words[2:]
        if words[1:2] != [":"]:
            name, colon, first = name.partition(":")
            rest = [first, *words[1:]] if first else words[1:]
            if not colon:
                raise InputError("expected 'name: continuous' or 'name: categories...'.", where)
        if name not in known:
            raise unknown("variable", name, names, where)
        bare = ["" if isinstance(word, Quoted) else word.lower() for word in rest]
        levels = _levels([word for word, text in zip(rest, bare, strict=True) if text != "<"])
        if len(set(levels)) < len(levels):
            raise InputError(f"'{name}' has the same category twice. Remove one.", where)
        if bare == ["continuous"]:
            declared[name] = "continuous", None
        else:
            declared[name] = "ordinal" if "<" in bare else "discrete", levels
    return declared


def _column(
    rows: Sequence[Line], i: int, name: str, role: Role | None, levels: list[Level] | None
) -> Column:
    cells = [words[i] for words, _ in rows]
    if role == "continuous" and "_" not in "".join(cells):
        try:
            return np.array([np.nan if cell in MISSING else float(cell) for cell in cells])
        except ValueError:
            pass
    if role is None:
        return Coded.of_cells(cells)
    # A quoted "NA" is a category, and a bare one a gap.
    keyed = Coded.of_cells([(cell,) if isinstance(cell, Quoted) else cell for cell in cells])
    words = [key for key in keyed.labels if isinstance(key, str) and key not in MISSING]
    meant = dict(zip(words, _levels(words, levels, role), strict=True))
    labels = [
        str(key[0]) if isinstance(key, tuple) else meant.get(str(key)) for key in keyed.labels
    ]
    allowed = set(levels or ())
    for code, label in enumerate(labels):
        if role == "continuous" and isinstance(label, str):
            problem = f"expected a number, but found '{label}'. Correct it."
        elif levels is not None and label is not None and label not in allowed:
            problem = f"'{label}' is not a category of '{name}'. Use one of {listed(levels)}."
        else:
            continue
        raise InputError(problem, rows[int(np.argmax(keyed.codes == code))].where)
    if role == "continuous":
        return np.array(labels, np.float64)[keyed.codes]
    found = sorted({x for x in labels if x is not None}, key=lambda x: (isinstance(x, str), x))
    return keyed.relabelled(labels, found if levels is None else levels)


def _word(level: Level) -> str:
    if not isinstance(level, str):
        return str(level)
    mistaken = level in MISSING or level.lower() == "continuous" or _level(level) != level
    return quote(level, always=mistaken)


def _name(name: str) -> str:
    return quote(name, always=_level(name) != name)


def lines(table: Table, section: str, header: bool) -> Iterator[str]:
    """Only /cellcount can hold weights, so a table that has them is written as that."""
    if header:
        yield from _header(table, section if table.weights is None else "cellcount")
    yield from _body(table)


def _header(table: Table, section: str) -> Iterator[str]:
    """The declarations that the section needs, its heading and the names."""
    if len(table.codes) or section != "continuousraw":
        yield "/variables"
        for name, levels in zip(table.names, table.levels, strict=True):
            joint = " < " if name in table.ordinal else " "
            text = "continuous" if levels is None else joint.join(map(_word, levels))
            yield f"{_name(name)} : {text}"
    yield f"/{section}"
    yield " ".join(map(_name, table.names))


def _body(table: Table) -> Iterator[str]:
    """A line for each row, ending in its count if the table has weights."""
    words = [np.array([*map(_word, levels or ()), "*"], object) for levels in table.levels]
    step = _CHUNK // len(table.names) + 1
    for start in range(0, table.rows, step):
        chunk = slice(start, start + step)
        columns = [
            words[v][table.codes[place, chunk]].tolist()
            if table.is_discrete[v]
            else [repr(x) if x == x else "*" for x in table.numbers[chunk, place].tolist()]
            for v, place in enumerate(table.places)
        ]
        if table.weights is not None:
            columns.append([str(whole(weight)) for weight in table.weights[chunk].tolist()])
        yield from map(" ".join, zip(*columns, strict=True))
