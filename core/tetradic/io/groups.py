"""Several tables that are given to one command are groups: samples that may differ."""

from collections.abc import Sequence
from pathlib import PurePath

import attrs

from tetradic.data.sheet import Sheet
from tetradic.data.table import Table
from tetradic.inputs import Inputs


def as_groups(contents: Sequence[Inputs], group: str | None) -> tuple[list[Inputs], str | None]:
    """The contents with their tables as one, and the column that names each row's group.

    Unless the tables have such a column, `group`, a new one holds their files' names.
    """
    tables = {i: c.data for i, c in enumerate(contents) if isinstance(c.data, Sheet | Table)}
    paths = ["".join(contents[i].files[:1]) or str(k) for k, i in enumerate(tables, 1)]
    if len(tables) < 2 or len(set(paths)) < len(paths):
        return list(contents), group
    from tetradic.data.stacking import stacked

    sheets = [x if isinstance(x, Sheet) else Sheet.of_table(x) for x in tables.values()]
    stems = [PurePath(path.removesuffix(".gz")).stem for path in paths]
    origin = "file"
    while origin in sheets[0].names:
        origin += "_"
    labels = stems if len(set(stems)) == len(stems) else paths
    whole = stacked(sheets, labels, None if group else origin)
    joined = [
        attrs.evolve(content, data=whole if i == min(tables) else None) if i in tables else content
        for i, content in enumerate(contents)
    ]
    return joined, group or origin
