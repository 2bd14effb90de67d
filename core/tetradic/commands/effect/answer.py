"""Identifies an effect in one graph, and estimates each possibility from the data."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np

from tetradic.commands.effect import subgroups
from tetradic.commands.effect.asked import Asked, levels_of, measure, question_for
from tetradic.commands.effect.estimation import adjustment_set, estimated
from tetradic.commands.effect.found import Doubt, generous_set, over_directions
from tetradic.commands.effect.result import Effect, EffectResult
from tetradic.commands.effect.rows import with_unit_variable
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.classes import allows_latents
from tetradic.graph.identification.estimands import Estimand, check_selection, estimands, merged
from tetradic.graph.identification.formula import (
    Formula,
    Probability,
    adjustment_formula,
    as_text,
    as_tree,
)
from tetradic.graph.identification.id_algorithm import NotIdentifiedError
from tetradic.graph.identification.instruments import find_instruments
from tetradic.graph.identification.question import EffectQuestion, EffectSize
from tetradic.graph.mixed import Graph
from tetradic.graph.uncertain_directions import arbitrary_for
from tetradic.graph.validation import refuse_cyclic_pag
from tetradic.running import Stopped, current


@attrs.frozen
class Study:
    """A question, with all that is needed to put it to a graph."""

    asked: Asked
    data: Table | Covariance | None
    poipg: bool
    lagged: bool
    doubt: Doubt | None = None
    """For a graph that a search found."""
    over_orders: bool = True
    """Whether the intervals then allow for other causal orders."""

    def estimands(self, graph: Graph) -> list[Estimand]:
        asked = self.asked
        if graph.selection:
            raise NotIdentifiedError(
                "The graph allows for a selected sample, and does not say what it was selected by."
            )
        if chosen := arbitrary_for(graph, asked.causes, [asked.outcome]):
            raise NotIdentifiedError(
                f"It depends on directions that the fit chose arbitrarily: {listed(chosen)}. "
                "Give the graph that the model was fitted to, for each effect that it allows."
            )
        older = [v for v in graph.nodes if self.lagged and graph.lags.lag(v) > asked.lag]
        older = [v for v in older if v not in asked.causes]
        return estimands(
            self._joint(graph), asked.cause, asked.outcome, poipg=self.poipg, adjust=asked.adjust,
            confounded=older, suppose=self.doubt is not None and not self.doubt.excluded,
        )  # fmt: skip

    def _joint(self, graph: Graph) -> Graph:
        causes = self.asked.causes
        return graph if len(causes) == 1 else merged(graph, causes, self.asked.cause, self.poipg)

    def answer(self, graph: Graph) -> EffectResult:
        asked, data, question, reason, instruments = self.asked, self.data, None, "", None
        refuse_cyclic_pag(graph)
        for name in (*asked.causes, asked.outcome, *asked.via):
            graph.number(name)
        try:
            found = self.estimands(graph)
        except NotIdentifiedError as error:
            found, reason = [], str(error)
        if data is not None:
            if absent := [v for v in graph.measured if v not in data.names]:
                raise InputError(
                    f"the graph needs '{absent[0]}', which the data in use lack. "
                    f"To treat it as latent, write it as ({absent[0]})."
                )
            self._check_subgroups(graph, data)
            data = subgroups.among(data, *asked.subgroup) if asked.subgroup else data
            question = self._posed(data)[1]
        try:
            effects = [self._effect(graph, estimand, data, question) for estimand in found]
        except NotIdentifiedError as error:
            effects, reason = [], str(error)
        if len(effects) > 1:
            reason = f"The members of the pattern allow {len(effects)} different effects."
        identified = len(effects) == 1
        plain = not (self.poipg or graph.selected or graph.selection or asked.causes[1:])
        if not found and plain and not graph.noted("arbitrary") and graph.kind in ("dag", "mixed"):
            instruments = find_instruments(graph, asked.cause, asked.outcome)
        if instruments and data is not None and question is not None:
            by = attrs.evolve(question, instruments=instruments.names, adjust=instruments.given)
            effects = [self._by_instruments(data, by)]
        words, groups = "", {}
        if data is not None and question is not None:
            posed = self._posed(data)[0]
            words = measure(posed, question, len(asked.causes) > 1)
            if used := [e.adjust or () for e in effects if not e.absent]:
                groups = _groups(posed, attrs.evolve(question, adjust=used[0]))
        result = EffectResult(
            cause=asked.cause, outcome=asked.outcome, identified=identified, effects=tuple(effects),
            groups=groups, reason=reason, measure=words, graph=graph, among=asked.among,
            curve=bool(question and question.at),
            by=asked.by, instruments=instruments and instruments._asdict(),
        )  # fmt: skip
        if self.doubt is None or data is None or question is None or not self.over_orders:
            return result
        if self.poipg or allows_latents(graph.kind) or asked.causes[1:]:
            if effects:
                current().warn(
                    "The interval takes the search's directions as right. To allow for their "
                    "errors, give no graph and use --bootstrap."
                )
            return result
        return attrs.evolve(result, effects=over_directions(result, data, question, self.doubt))

    def _posed(self, data: Table | Covariance) -> tuple[Table | Covariance, EffectQuestion]:
        if len(self.asked.causes) > 1:
            return subgroups.joined(data, self.asked)
        return data, question_for(data, self.asked, self.asked.cause)

    def _check_subgroups(self, graph: Graph, data: Table | Covariance) -> None:
        asked = self.asked
        for name in asked.splitting:
            levels_of(data, name)
            if name in (*asked.causes, asked.outcome) or any(
                name in graph.descendants(cause) for cause in asked.causes
            ):
                raise InputError(
                    f"setting {asked.cause} changes '{name}', so its subgroups would not be the "
                    "same cases. Choose something that comes before the cause."
                )
            if name not in graph.nodes:
                current().warn(f"The graph lacks '{name}', which is taken to precede the cause.")

    def adjustment(self, graph: Graph, estimand: Estimand) -> tuple[str, ...]:
        """The set to adjust for, which must stay valid within any subgroups."""
        asked, sets, back_door = self.asked, estimand.sets, estimand.back_door
        assert sets is not None
        assert back_door is not None
        if asked.via:
            options = [back_door.with_mediators(asked.via)]
            if asked.adjust not in (None, options[0]):
                raise InputError("--via chooses its own set. Leave out --adjust.")
        elif asked.adjust is not None:
            options = [asked.adjust]
        elif self.data is None:
            options = [sets.optimal]
        elif self.doubt is not None:
            options = [generous_set(self.data, asked, estimand, self.doubt)]
        else:
            data, question = self._posed(self.data)
            options = [adjustment_set(asked.estimator, data, question, sets)]
        if asked.adjust is None and not asked.via:
            options += [sets.valid, tuple(sorted(back_door.earlier))]
        fixed = [name for name in asked.splitting if name in graph.nodes]
        for adjust in options:
            if not fixed or back_door.admits({*adjust, *fixed}):
                return adjust
        raise InputError(
            f"within subgroups of {listed(fixed)}, no such set removes the confounding."
        )

    def _effect(
        self,
        graph: Graph,
        estimand: Estimand,
        data: Table | Covariance | None,
        question: EffectQuestion | None,
    ) -> Effect:
        asked, formula, adjust, figures = self.asked, estimand.formula, None, dict[str, Any]()
        if estimand.sets is None and formula is None:
            none = 0.0 if asked.scale == "difference" else 1.0
            figures = {"estimate": none, "low": none, "high": none}
            return _described(Probability(frozenset([asked.outcome])), estimand, None, figures)
        if formula is None:
            adjust = self.adjustment(graph, estimand)
            check_selection(self._joint(graph), asked.cause, asked.outcome, [*adjust, *asked.via])
        elif graph.selected:
            raise NotIdentifiedError("No adjustment gives it, and the sample was selected.")
        elif question and (asked.via or asked.among or asked.by or asked.at or asked.causes[1:]):
            raise InputError("no adjustment gives this effect, so ask only for its average.")
        if data is not None and question is not None:
            pooled = self.doubt and adjust is not None and asked.adjust is None
            if pooled and (table := with_unit_variable(data, asked.causes[0])):
                data, adjust = table, (*(adjust or ()), table.names[-1])
            held = (*question.adjust, *(adjust or ()))
            figures = self._figures(data, attrs.evolve(question, adjust=held, formula=formula))
        formula = formula or adjustment_formula(asked.cause, asked.outcome, adjust or ())
        return _described(formula, estimand, adjust, figures)

    def _by_instruments(self, data: Table | Covariance, question: EffectQuestion) -> Effect:
        if question.demands != ["instruments"]:
            raise InputError("only an instrument gives this effect, so ask only for its average.")
        names = listed(question.instruments)
        return Effect(
            **self._figures(data, question), adjust=question.adjust, formula="", expression={},
            assuming=f"the effect is the same in all cases; or else it is that in the cases whose "
            f"{question.cause} {names} moves, if it moves none the other way",
        )  # fmt: skip

    def _figures(self, data: Table | Covariance, question: EffectQuestion) -> dict[str, Any]:
        asked = self.asked

        def size(part: Table | Covariance, q: EffectQuestion) -> dict[str, Any]:
            return _bounded(estimated(asked.estimator, self._posed(part)[0], q))

        figures = size(data, question)
        if asked.by is not None:
            figures["subgroups"] = []
            for label, part in subgroups.divided(data, asked.by):
                row = {"level": label, "cases": part.n} | dict.fromkeys(_BRIEF)
                try:
                    row |= {k: v for k, v in size(part, question).items() if k in _BRIEF}
                except Stopped:
                    raise
                except InputError as error:
                    current().warn(f"No effect is given for {asked.by} = {label}: {error}")
                figures["subgroups"].append(row)
        if len(asked.causes) > 1 and question.treated is None and not question.instruments:
            figures["parts"] = []
            for cause in asked.causes:
                held = tuple(sorted({*question.adjust, *asked.causes} - {cause}))
                own = attrs.evolve(question_for(data, asked, cause), adjust=held)
                found = _bounded(estimated(asked.estimator, data, own))
                figures["parts"].append({"cause": cause} | {key: found[key] for key in _BRIEF})
        return figures


_BRIEF = ("estimate", "low", "high", "population")


def _bounded(size: EffectSize) -> dict[str, Any]:
    """Its fields, with None for a figure that is not finite."""
    fields = attrs.asdict(size, recurse=False)
    return fields | {k: None for k in _BRIEF[:3] if not math.isfinite(fields[k])}


def _described(
    formula: Formula, estimand: Estimand, adjust: tuple[str, ...] | None, figures: dict[str, Any]
) -> Effect:
    return Effect(
        **figures, adjust=adjust, formula=as_text(formula), expression=as_tree(formula),
        assuming=estimand.assuming, sets=estimand.sets, supposed=estimand.supposed,
    )  # fmt: skip


def _groups(data: Table | Covariance, question: EffectQuestion) -> dict[str, int]:
    """The cases that are used, for each compared value."""
    if not isinstance(data, Table) or question.treated is None:
        return {}
    used = data.select(question.variables)
    whole, levels = used.whole_rows, used.levels[0] or ()
    weights = None if used.weights is None else used.weights[whole]
    cases = np.bincount(used.codes[0][whole], weights, len(levels))
    return {str(levels[c]): int(cases[c]) for c in (question.control or 0, question.treated)}
