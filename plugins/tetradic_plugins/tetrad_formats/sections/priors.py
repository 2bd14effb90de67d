"""/priors: a line is `WHAT normal MEAN SD [LOW HIGH]` or `WHAT flat [LOW HIGH]`."""

import math
import re
from collections.abc import Iterator, Sequence

from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.sem.priors import Prior, PriorLine
from tetradic.sem.specification import Parameter
from tetradic_plugins.tetrad_formats.words import Quoted, Section, number, quote

_OPERATOR = re.compile(r"(=~|~~|~|-->|<->)")
_COUNTS = {"normal": 2, "flat": 0}
_INFINITE = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf}


def read(section: Section) -> Inputs:
    return Inputs(priors=tuple(_line(words, where) for words, where in section.lines))


def _line(words: list[str], where: str) -> PriorLine:
    words = [
        piece
        for word in words
        for piece in ([word] if isinstance(word, Quoted) else filter(None, _OPERATOR.split(word)))
    ]
    target: Parameter | str = str(words[0])
    rest = words[1:]
    if len(words) > 2 and _OPERATOR.fullmatch(words[1]):
        (a, op, b), rest = map(str, words[:3]), words[3:]
        target = Parameter(a, op, b) if "~" in op else Parameter.of((a, op, b))
    count = _COUNTS.get(rest[0].lower()) if rest else None
    if count is None or len(rest) - 1 not in (count, count + 2):
        raise InputError(
            "expected a parameter, then 'normal MEAN SD' or 'flat', then perhaps 'LOW HIGH'.", where
        )
    mean, sd = [number(word, where) for word in rest[1 : count + 1]] or (0.0, math.inf)
    bounds = [_INFINITE.get(word.lower()) or number(word, where) for word in rest[count + 1 :]]
    prior = Prior(mean, sd, *bounds)
    if prior.sd <= 0:
        raise InputError("the standard deviation must be above 0.", where)
    if prior.low >= prior.high:
        raise InputError("the lower bound must come first, and be below the upper one.", where)
    return PriorLine(target, prior, where)


def lines(priors: Sequence[PriorLine]) -> Iterator[str]:
    yield "/priors"
    for target, (mean, sd, low, high), _ in priors:
        if isinstance(target, str):
            words = [quote(target)]
        else:
            words = [quote(target.lhs), target.op, quote(target.rhs)]
        words += ["flat"] if sd == math.inf else ["normal", repr(mean), repr(sd)]
        bounded = low > -math.inf or high < math.inf
        yield " ".join(words + [repr(low), repr(high)] * bounded)
