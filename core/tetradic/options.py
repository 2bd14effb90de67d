"""Options: declared once, as an attrs field or a keyword, and checked against their type."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import attrs

from tetradic.errors import InputError, unknown

T = TypeVar("T")


class Bound(NamedTuple):
    """A condition on a number, for use in `Annotated`."""

    words: str
    holds: Callable[[float], bool]


Probability = Annotated[float, Bound("between 0 and 1, exclusive", lambda v: 0 < v < 1)]
Share = Annotated[float, Bound("from 0 to 1", lambda v: 0 <= v <= 1)]
Positive = Annotated[float, Bound("above 0", lambda v: 0 < v < float("inf"))]
NonNegative = Annotated[float, Bound("0 or more", lambda v: v >= 0)]
Count = Annotated[
    int, Bound("1 or more", lambda v: v >= 1), Bound("at most 10^18", lambda v: v <= 10**18)
]
Whole = Annotated[int, Bound("0 or more", lambda v: v >= 0)]
Names = str | Sequence[str]

_SCALARS: dict[type, tuple[Any, str]] = {
    bool: (bool, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


def option(default: T, help: str) -> T:
    """Declare a field as an option. Its keyword, flag, help and checks all derive from this.

    Example:
        >>> import attrs
        >>> @attrs.frozen
        ... class Smoothing:
        ...     width: int = tetradic.option(3, "How many neighbours to average.")
        >>> Smoothing(width="wide")
        Traceback (most recent call last):
        tetradic.errors.InputError: width must be a whole number, not 'wide'.
    """
    return attrs.field(default=default, metadata={"help": help}, validator=_check_field)


def _check_field(instance: object, field: "attrs.Attribute[Any]", value: object) -> None:
    options_of(type(instance))[field.name].check(value)


def as_names(names: Names | None) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(() if names is None else names)


def as_list(given: Any) -> list[Any]:
    """One value or several, as a list without repeats. None is the empty list."""
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [value.item() if hasattr(value, "item") else value for value in values]
    return [] if given is None else [v for i, v in enumerate(values) if v not in values[:i]]


@attrs.frozen
class Option:
    """What a keyword or flag takes."""

    name: str
    default: Any
    help: str
    kind: type = object
    choices: tuple[Any, ...] = ()
    bounds: tuple[Bound, ...] = ()
    optional: bool = False
    many: bool = False
    arity: int = 1
    """How many values it takes at once, as in `tuple[str, str]`."""
    open: bool = False
    """Whether it also takes objects that only a program can pass."""

    hint: str = "object"
    """The type of an open option, as it was written."""

    @classmethod
    def of(cls, name: str, default: object, help: str, hint: object, module: str) -> "Option":
        """Describe an option from its type hint. Types that are not imported count as objects."""
        traits: dict[str, Any] = {}
        if isinstance(hint, str):
            traits["hint"], scope = hint, vars(builtins) | vars(sys.modules[module])
            hint = eval(hint, {}, defaultdict(lambda: object, scope))
        _read_hint(hint, traits)
        return cls(name, default, help, **traits)

    @property
    def flag(self) -> str:
        return "--" + self.name.strip("_").replace("_", "-")

    @property
    def annotation(self) -> str:
        """Its type, as a signature shows it."""
        if self.open:
            return self.hint
        choices = ", ".join(f'"{c}"' if isinstance(c, str) else repr(c) for c in self.choices)
        one = f"Literal[{choices}]" if choices else self.kind.__name__
        if self.arity > 1:
            one = f"tuple[{', '.join([one] * self.arity)}]"
        elif self.many:
            one = f"{one} | Iterable[{one}]"
        return f"{one} | None" if self.optional else one

    def several(self) -> "Option":
        """The same option, taking any number of values."""
        hint = f"{self.hint} | Iterable[{self.hint.removesuffix(' | None')}]"
        return attrs.evolve(self, many=True, hint=hint)

    def check(self, value: object) -> None:
        """Raise InputError unless the option can take this value."""
        if value is None and self.optional:
            return
        items = [value]
        if self.many and isinstance(value, Iterable) and not isinstance(value, str):
            items = list(value)
        if self.arity not in (1, len(items)):
            raise InputError(f"{self.name} takes {self.arity} values, not {value!r}.")
        for item in items:
            self._check_one(item)

    def _check_one(self, value: Any) -> None:
        wanted, words = _SCALARS.get(self.kind, (object, ""))
        if not isinstance(value, wanted) or (self.kind in (int, float) and type(value) is bool):
            if not self.open:
                raise InputError(f"{self.name} must be {words}, not {value!r}.")
        elif self.choices and value not in self.choices:
            raise unknown(self.name, str(value), map(str, self.choices))
        else:
            for bound in self.bounds:
                if not bound.holds(value):
                    raise InputError(f"{self.name} must be {bound.words}, not {value!r}.")


def _read_hint(hint: Any, traits: dict[str, Any]) -> None:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        traits["bounds"] = tuple(part for part in parts if isinstance(part, Bound))
        _read_hint(parts[0], traits)
    elif origin is Literal:
        traits |= {"choices": parts, "kind": type(parts[0])}
    elif origin in (Union, UnionType):
        for part in parts:
            _read_hint(part, traits)
    elif origin in (Sequence, tuple, list):
        traits["many"] = True
        if origin is tuple and parts[-1] is not ...:
            traits["arity"] = len(parts)
        _read_hint(parts[0], traits)
    elif hint is NoneType:
        traits["optional"] = True
    elif hint in _SCALARS:
        traits.setdefault("kind", hint)
    else:
        traits["open"] = True


def options_of(owner: type) -> Mapping[str, Option]:
    """The options that a class declares as attrs fields."""
    return _describe(owner)


@cache
def _describe(owner: type) -> Mapping[str, Option]:
    found = {}
    for field in attrs.fields(owner) if attrs.has(owner) else ():
        home = next(c for c in owner.__mro__ if field.name in getattr(c, "__annotations__", ()))
        text = field.metadata.get("help", "")
        found[field.name] = Option.of(field.name, field.default, text, field.type, home.__module__)
    return found
