"""Arithmetic on the labels of parameters, as in `ab := a*b` and `a + b == 1`."""

from __future__ import annotations

import ast
import cmath
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from tetradic.errors import InputError

_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "sqrt": lambda x: cmath.sqrt(x) if x.real >= 0 else math.nan,
    "log": lambda x: cmath.log(x) if x.real > 0 else math.nan,
    "exp": cmath.exp,
    "abs": lambda x: x if x.real >= 0 else -x,
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda x, y: x**y if x.real >= 0 or y.real % 1 == 0 else math.nan,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_MOST_WORDS = 400


@attrs.frozen(slots=False)
class Expression:
    """Numbers, labels, + - * / ^, brackets, sqrt, exp, log and abs. It is never run as code."""

    words: tuple[str, ...]
    where: str = attrs.field(default="", eq=False)

    def __attrs_post_init__(self) -> None:
        self.degree  # noqa: B018  (refuses what is no expression)

    def __str__(self) -> str:
        return "".join(self.words)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        pairs = zip(self.words, (*self.words[1:], ""), strict=False)
        return tuple(dict.fromkeys(w for w, after in pairs if _is_name(w) and after != "("))

    def replacing(self, meanings: Mapping[str, Sequence[str]]) -> Expression:
        """With other words in place of some labels."""
        known = {label: meanings[label] for label in self.labels if label in meanings}
        return Expression(tuple(x for w in self.words for x in known.get(w, [w])), self.where)

    @cached_property
    def degree(self) -> float:
        """0 for a constant, 1 if it is linear in the labels, and otherwise more."""
        return self._degree(self._tree)

    def at(self, values: Mapping[str, float]) -> tuple[float, list[float]]:
        """Its value, and its derivative by each label (by complex steps). NaN if undefined."""
        point = [complex(values[label]) for label in self.labels]
        try:
            slopes = []
            for k, x in enumerate(point):
                step = 1e-20 * (abs(x) or 1)
                moved = [*point[:k], x + step * 1j, *point[k + 1 :]]
                slopes.append(_value(self._tree, moved).imag / step)
            return _value(self._tree, point).real, slopes
        except ArithmeticError:
            return math.nan, [math.nan] * len(point)

    @cached_property
    def _tree(self) -> ast.expr:
        if len(self.words) > _MOST_WORDS:
            raise InputError(f"an expression may have at most {_MOST_WORDS} terms.", self.where)
        spelling = {label: f"_{k}" for k, label in enumerate(self.labels)} | {"^": "**"}
        try:
            return ast.parse(" ".join(spelling.get(w, w) for w in self.words), mode="eval").body
        except (SyntaxError, ValueError):
            raise self._unsupported() from None

    def _degree(self, node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int() | float()):
                return 0
            case ast.Name(id=name) if name[0] == "_":
                return 1
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                return self._degree(node.operand)
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                a, b = self._degree(node.left), self._degree(node.right)
                if isinstance(op, ast.Add | ast.Sub):
                    return max(a, b)
                curved = (isinstance(op, ast.Div) and b) or (isinstance(op, ast.Pow) and a + b)
                return math.inf if curved else a + b
            case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if name in _FUNCTIONS:
                return math.inf if self._degree(inner) else 0
        raise self._unsupported()

    def _unsupported(self) -> InputError:
        return InputError(
            f"the expression '{self}' is not supported. Use labels, numbers, + - * / ^, "
            "sqrt, exp, log and abs.",
            self.where,
        )


def _is_name(word: str) -> bool:
    first = word.lstrip(".")[:1]
    return first.isalpha() or first == "_"


def _value(node: Any, point: list[complex]) -> complex:
    match node:
        case ast.Name():
            return point[int(node.id[1:])]
        case ast.UnaryOp():
            return complex(_OPERATORS[type(node.op)](_value(node.operand, point)))
        case ast.BinOp():
            sides = _value(node.left, point), _value(node.right, point)
            return complex(_OPERATORS[type(node.op)](*sides))
        case ast.Call():
            return _FUNCTIONS[node.func.id](_value(node.args[0], point))  # type: ignore[attr-defined]
    return complex(node.value)
