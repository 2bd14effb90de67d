"""Turns the library's options into flags, and flags back into keywords."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import chain
from numbers import Number
from typing import Any

import click
from click.core import ParameterSource

from tetradic.options import Option


class _List(click.ParamType):  # type: ignore[type-arg]
    """Values with commas between them. As in CSV, quotes keep a comma within a name."""

    def __init__(self, item: Any) -> None:
        self.item = click.types.convert_type(item)
        self.name = f"{self.item.name},..."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        import csv

        words = next(csv.reader([value.replace("\n", " ")], skipinitialspace=True), [])
        return [self.item.convert(word, param, ctx) for word in words]


def _number_or_text(word: str) -> object:
    """For a flag that plugins declare with different types."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return word


def flag_for(option: Option, hidden: bool = False) -> click.Option:
    plain_default = option.default in (None, (), False, "")
    text = option.help if plain_default else f"{option.help} Default: {option.default}."
    make = partial(click.Option, help=text, hidden=hidden)
    if option.kind is bool:
        opposite = "" if option.default is False else f"/--no-{option.flag[2:]}"
        return make([option.flag + opposite, option.name], is_flag=True)
    kind: Any = _number_or_text if option.kind is Number else option.kind
    kind = click.Choice(option.choices) if option.choices else kind
    if option.arity > 1:
        return make([option.flag, option.name], type=kind, nargs=option.arity)
    kind = _List(kind) if option.many else kind
    return make([option.flag, option.name], type=kind, multiple=option.many)


def given_values(options: Iterable[Option], values: dict[str, Any]) -> dict[str, Any]:
    """Only what the user typed, so that the library's defaults are the only ones."""
    source = click.get_current_context().get_parameter_source
    return {
        o.name: tuple(chain(*values[o.name])) if o.many and o.arity == 1 else values[o.name]
        for o in options
        if source(o.name) is ParameterSource.COMMANDLINE
    }
