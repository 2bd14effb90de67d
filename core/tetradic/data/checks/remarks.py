"""Notices and advice about data that can still be used."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import attrs

from tetradic.errors import listed


@attrs.frozen
class Remark:
    """A notice says what was done to the data; advice, what the user might do."""

    severity: Literal["notice", "advice"]
    kind: str
    columns: tuple[str, ...]
    message: str


def flag(option: str, names: Iterable[str]) -> str:
    """An option with its names, ready to paste into a shell."""
    words = ('"' + x.replace('"', '""') + '"' if "," in x or '"' in x else x for x in names)
    return f"--{option} {shlex.quote(','.join(words))}"


def describe_types(types: Mapping[str, Sequence[str]]) -> str:
    """A line for each type in a result's `settings["types"]`."""
    return "\n".join(
        f"{kind.replace('_', ' ').capitalize()}: {listed(names)}" for kind, names in types.items()
    )
