"""Formulas in observed probabilities, as identification returns them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import attrs


@attrs.frozen
class Probability:
    """P(heads | given)."""

    heads: frozenset[str]
    given: frozenset[str] = frozenset()

    @property
    def free(self) -> frozenset[str]:
        return self.heads | self.given


@attrs.frozen(slots=False, cache_hash=True)
class Sum:
    """A product of factors, summed over some variables, or over none."""

    over: frozenset[str]
    factors: tuple[Formula, ...]

    @cached_property
    def heads(self) -> frozenset[str]:
        """The variables of which it is a distribution."""
        return frozenset().union(*(factor.heads for factor in self.factors)) - self.over

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(factor.free for factor in self.factors)) - self.over


@attrs.frozen(slots=False, cache_hash=True)
class Ratio:
    """A conditional distribution, as a joint one over its margin."""

    top: Formula
    bottom: Formula

    @cached_property
    def heads(self) -> frozenset[str]:
        return self.top.heads - self.bottom.heads

    @cached_property
    def free(self) -> frozenset[str]:
        return self.top.free | self.bottom.free


Formula: TypeAlias = Probability | Sum | Ratio


def marginal(over: Iterable[str], factors: Iterable[Formula]) -> list[Formula]:
    """The factors of a chain of conditional distributions, once some variables are summed out."""
    summed, left = set(over), list(factors)
    while spent := [f for f in left if f.heads <= summed and _unused(f, left)]:
        left = [f for f in left if f not in spent]
        summed = summed.difference(*(f.heads for f in spent))
    result = [f for f in left if not f.free & summed]
    while summed:  # Each group of variables that share factors gets a sum of its own.
        group: set[str] = set()
        grown = {min(summed)}
        while grown != group:
            group = grown
            inside = tuple(f for f in left if f.free & group)
            grown = summed & group.union(*(f.free for f in inside))
        result.append(Sum(frozenset(group), inside))
        summed -= group
    return result


def _unused(factor: Formula, factors: list[Formula]) -> bool:
    return not any(factor.heads & other.free for other in factors if other is not factor)


def product(factors: Iterable[Formula]) -> Formula:
    parts = tuple(factors)
    return parts[0] if len(parts) == 1 else Sum(frozenset(), parts)


def quotient(top: list[Formula], bottom: list[Formula]) -> Formula:
    """One product over another, with common factors cancelled."""
    above = product(f for f in top if f not in bottom)
    below = [f for f in bottom if f not in top]
    return Ratio(above, product(below)) if below else above


def adjustment_formula(cause: str, outcome: str, adjust: Iterable[str]) -> Formula:
    strata = frozenset(adjust)
    within = Probability(frozenset([outcome]), strata | {cause})
    return Sum(strata, (within, Probability(strata))) if strata else within


def probabilities(formula: Formula) -> set[Probability]:
    """The observed distributions that a formula is made of."""
    if isinstance(formula, Probability):
        return {formula}
    parts = formula.factors if isinstance(formula, Sum) else (formula.top, formula.bottom)
    return set().union(*map(probabilities, parts))


def as_text(formula: Formula, taken: Iterable[str] = ()) -> str:
    """A summed variable gets a prime where its name is already in use."""
    return _text(formula, {name: name for name in formula.free.union(taken)})


def _text(formula: Formula, spelling: Mapping[str, str]) -> str:
    def spell(names: frozenset[str]) -> str:
        return ", ".join(spelling[name] for name in sorted(names))

    if isinstance(formula, Probability):
        return f"P({spell(formula.heads)}{' | ' if formula.given else ''}{spell(formula.given)})"
    if isinstance(formula, Ratio):
        return f"[{_text(formula.top, spelling)}] / [{_text(formula.bottom, spelling)}]"
    fresh = {name: spelling[name] + "'" if name in spelling else name for name in formula.over}
    spelling = {**spelling, **fresh}
    words = [f"Σ_{{{spell(formula.over)}}}"] if formula.over else []
    for factor in sorted(formula.factors, key=lambda f: not isinstance(f, Probability)):
        text = _text(factor, spelling)
        words.append(text if isinstance(factor, Probability) else f"[{text}]")
    return " ".join(words)


def as_tree(formula: Formula) -> dict[str, Any]:
    """The formula as nested JSON values."""
    if isinstance(formula, Probability):
        return {"p": sorted(formula.heads), "given": sorted(formula.given)}
    if isinstance(formula, Ratio):
        return {"divide": as_tree(formula.top), "by": as_tree(formula.bottom)}
    return {"sum": sorted(formula.over), "product": [as_tree(f) for f in formula.factors]}
