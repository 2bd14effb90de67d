"""What a report comes to, in a few sentences."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tetradic.errors import listed
from tetradic.graph.mixed import Edge
from tetradic.interfaces import LINEAR
from tetradic.results import plain
from tetradic.results.text import rounded
from tetradic_plugins.report.analysis import Account, Analysis

STABLE = 0.8
"""The share of resamples from which an edge counts as stable."""
_MOST_NAMED = 6
_INTERVAL = ("estimate", "low", "high")

Tone = Literal["good", "doubtful", "bad", "plain"]


class Verdict(NamedTuple):
    topic: str
    tone: Tone
    text: str


def verdicts(analysis: Analysis) -> Iterator[Verdict]:
    yield _graph(analysis.main)
    yield _fit(analysis)
    yield from _stability(analysis.main)
    if account := analysis.account(latents=True):
        yield _latents(account)
    yield from _effects(analysis)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def p_value(p: float | None) -> str:
    return "" if p is None or p != p else "< 0.0001" if p < 1e-4 else f"{p:.2g}"


def is_clear(result: Any) -> bool:
    """Whether an effect is identified, with an interval that leaves out 0."""
    if not result.identified:
        return False
    if (one := result.effects[0]).supposed:  # the graph has no such path
        return False
    contrasts = [(x["low"], x["high"]) for x in one.levels or ()] or [(one.low, one.high)]
    return any(None not in (low, high) and (low > 0 or high < 0) for low, high in contrasts)


def _largest(result: Any) -> dict[str, Any] | None:
    """For a categorical cause, the level that is furthest from the baseline."""
    levels = [x for x in result.effects[0].levels or () if x["estimate"] is not None]
    return max(levels, key=lambda x: abs(x["estimate"]), default=None)


def _sized(result: Any, linear: bool) -> str:
    if level := _largest(result):
        baseline = next(x["level"] for x in result.effects[0].levels if x["estimate"] is None)
        size = f"{rounded(level['estimate'])} for {level['level']} against {baseline}"
        return f"{result.cause} ({size})"
    unit = f"{result.cause} ({rounded(result.effects[0].estimate)} a unit)"
    return unit if linear else str(result.cause)


def _clarity(result: Any) -> float:
    """How far a clear effect lies from 0, in widths of its interval. Units do not change that."""
    one = _largest(result) or {key: getattr(result.effects[0], key) for key in _INTERVAL}
    width = (one["high"] or 0) - (one["low"] or 0)
    return float(abs(one["estimate"]) / width) if width else float("inf")


def _misfits(account: Account) -> bool:
    return account.fit.value is not None and not account.fit.value.fits


def _graph(account: Account) -> Verdict:
    found, edges = account.found, account.found.graph.edges
    directed = sum(edge.connector == "-->" for edge in edges)
    premise = "Allowing" if account.latents else "Assuming no"
    text = f"{premise} latent common causes, the search finds {count(len(edges), 'edge')}"
    text += f" and directs {directed:,}." if edges else "."
    if found.contested:
        text += f" The tests conflict over {count(len(found.contested), 'direction')}."
    if not found.finished:
        text += " It was stopped early, so edges may be surplus."
    return Verdict("Graph", "plain" if found.finished else "bad", text)


def _fit(analysis: Analysis) -> Verdict:
    sentences, rejected, main = [], False, analysis.main
    if (fit := main.fit.value) and fit.tested:
        sentences.append(
            f"The graph {'fits' if fit.fits else 'does not fit'}: the data reject "
            f"{len(fit.failures) or 'none'} of the independencies that it implies "
            f"({fit.tested:,} tested)."
        )
    if (fitted := analysis.estimates.value) and (measures := plain(fitted.fit)).get("df"):
        rejected, p = measures["p"] < 0.05, p_value(measures["p"])
        model = "linear model" if hasattr(fitted, "parameters") else "Bayes network"
        sentences.append(
            f"The {model} without latents is {'' if rejected else 'not '}rejected "
            f"(χ² = {measures['chi2']:,.1f} on {measures['df']:,} df, p {'= ' * (p[0] != '<')}{p})."
        )
    if not sentences:
        return Verdict("Fit", "doubtful", "The graph could not be tested against the data.")
    tone: Tone = "bad" if _misfits(main) else "doubtful" if rejected else "good"
    return Verdict("Fit", tone, " ".join(sentences))


def _stability(account: Account) -> Iterator[Verdict]:
    edges, sentences, kept = account.found.graph.edges, [], []
    if edges and (resampled := account.bootstrap.value):
        joined = sum(resampled.frequency(a, b) >= STABLE for a, _, b in edges)
        kept.append(sum(resampled.frequency(a, b, c) >= STABLE for a, c, b in edges))
        sentences.append(
            f"Edges that recur in at least {STABLE:.0%} of {count(resampled.resamples, 'resample')}"
            f": {joined:,} of {len(edges):,}, and {kept[-1]:,} with the same marks."
        )
    if edges and (sweep := account.sweep.value) and len(sweep.alphas) > 1:
        kept.append(len(set(sweep.surviving) & set(edges)))
        sentences.append(
            f"Edges that stay the same from α = {min(sweep.alphas):.3g} to "
            f"{max(sweep.alphas):.3g}: {kept[-1]:,} of {len(edges):,}."
        )
    if kept:
        tone: Tone = "good" if min(kept) >= STABLE * len(edges) else "doubtful"
        yield Verdict("Stability", tone, " ".join(sentences))


def _latents(account: Account) -> Verdict:
    resampled, contested = account.bootstrap.value, set(account.found.contested)
    edges = [edge for edge in account.found.graph.edges if edge not in contested]

    def share(edge: Edge) -> float:
        return resampled.frequency(edge.a, edge.b, edge.connector) if resampled else 1.0

    def named(connector: str, arrow: str) -> str:
        chosen = sorted((e for e in edges if e.connector == connector), key=share, reverse=True)
        notes = [f" ({share(edge):.0%})" if resampled else "" for edge in chosen]
        words = (f"{a} {arrow} {b}{note}" for (a, _, b), note in zip(chosen, notes, strict=True))
        return listed(words, _MOST_NAMED)

    causes, shared = named("-->", "→"), named("<->", "↔")
    text = "If latent common causes are allowed, "
    text += f"these are found causal: {causes}." if causes else "no edge is found causal."
    text += f" A latent seems to join {shared}." if shared else ""
    text += " Percentages are of resamples." if resampled and (causes or shared) else ""
    text += " That graph does not fit the data." if _misfits(account) else ""
    weak = any(share(edge) < STABLE for edge in edges if edge.connector in ("-->", "<->"))
    return Verdict("Latents", "doubtful" if weak or _misfits(account) else "plain", text)


def _effects(analysis: Analysis) -> Iterator[Verdict]:
    outcome, sentences = analysis.plan.outcome, []
    linear = analysis.main.problem.data.kind in LINEAR  # other sizes need their contrasts
    for account in analysis.accounts:
        results = [part.value for part in account.effects.values() if part.value]
        clear = sorted(filter(is_clear, results), key=_clarity, reverse=True)
        sized = [_sized(result, linear) for result in clear]
        text = "Allowing latents" if account.latents else "Assuming no latents"
        text += " (a graph that does not fit), " if _misfits(account) else ", "
        if sized:
            text += f"{outcome} responds to {listed(sized, _MOST_NAMED)}"
        else:
            text += f"no effect on {outcome} is established"
        if unsettled := [r.cause for r in results if not r.identified]:
            text += f"; the graph leaves open the effect of {listed(unsettled, _MOST_NAMED)}"
        if results:
            sentences.append(f"{text}.")
    if sentences:
        tone: Tone = "doubtful" if _misfits(analysis.main) else "plain"
        yield Verdict("Effects", tone, " ".join(sentences))
