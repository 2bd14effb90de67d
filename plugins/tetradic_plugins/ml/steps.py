"""Chooses the method, fits the model, and compares it with others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from tetradic import Covariance, InputError, Inputs
from tetradic.data.covariance import covariance_of
from tetradic.data.table import Table
from tetradic.io.reading import read
from tetradic.options import as_names
from tetradic.running import current
from tetradic.sem.preparation import model_and_numbers
from tetradic.sem.signs import oriented
from tetradic.sem.specification import Specification
from tetradic.sem.survey.chi_square import is_nested, nested_test
from tetradic.sem.survey.data import Survey, planned
from tetradic.sem.survey.fitting import SurveyFit, fit_survey
from tetradic.sem.survey.items import covariates_of
from tetradic_plugins.ml.checks import checked_fit, impropriety
from tetradic_plugins.ml.result import Comparison, LinearFit

if TYPE_CHECKING:
    from tetradic_plugins.ml import ML


def fitted(inputs: Inputs, options: ML) -> LinearFit:
    run, equal = current(), as_names(options.equal)
    if inputs.priors:
        run.warn("Maximum likelihood ignores the priors. To use them, add --estimator gibbs.")
    model, data = _model(inputs, options)
    if options.factor_scores and not (model.latents and isinstance(data, Table)):
        raise InputError("factor scores need a model with latents, and rows of data.")
    compared = bool(equal or options.invariance or options.against)
    model, survey = planned(model, data, options.method, compared)
    if survey is None:
        covariance = covariance_of(data)
        result = LinearFit.of(checked_fit(model, covariance), data)
    else:
        found = fit_survey(model, survey, equal)
        result = LinearFit.of_survey(found, data)
        if options.invariance:
            result = attrs.evolve(result, comparisons=tuple(_ladder(found, equal)))
        if options.against is not None:
            other = _against(found, Path(options.against), inputs, options)
            result = attrs.evolve(result, comparisons=(*result.comparisons, *other))
    if not result.admissible:
        run.warn(f"This is not a valid fit: {impropriety(result.negative)}")
    return attrs.evolve(result, saves_scores=options.factor_scores)


def _model(inputs: Inputs, options: ML) -> tuple[Specification, Table | Covariance]:
    model, data = model_and_numbers(inputs)
    return model.with_covarying_causes() if options.covary_causes else model, data


def _ladder(first: SurveyFit, equal: Sequence[str]) -> Iterator[Comparison]:
    """Each step of measurement invariance, tested against the one before."""
    model, survey = first.model.specification, first.model.survey
    if len(survey.samples) < 2 or not model.latents:
        raise InputError("--invariance needs a model with latents, and groups. Use --group.")
    steps = {"metric": ["loadings"], "scalar": ["intercepts"], "strict": ["residuals"]}
    if survey.levels:
        steps = {"metric": ["thresholds", "loadings"], "scalar": ["intercepts"]}
    yield Comparison.of("as given" if equal else "configural", first)
    last, shared = first, list(equal)
    for name, kinds in steps.items():
        shared += kinds
        try:
            found = fit_survey(model, survey, shared)
        except InputError as error:
            raise InputError(f"for {name} invariance, {error}") from None
        if found.model.df > last.model.df:
            yield Comparison.of(name, found, nested_test(last, found))
            last = found


def _against(found: SurveyFit, path: Path, inputs: Inputs, options: ML) -> list[Comparison]:
    """The two models, the more general first."""
    survey: Survey = found.model.survey
    content, run = read(path), current()
    run.provenance = run.provenance._replace(files=(*run.provenance.files, str(path)))
    graph = content.main_graph()
    graph = graph.with_latents([name for name in graph.nodes if name not in survey.names])
    model = _model(attrs.evolve(inputs, model=content.model, graph=graph), options)[0]
    if set(model.measured) != set(survey.names):
        raise InputError("the two models must have the same measured variables.", str(path))
    model = oriented(attrs.evolve(model, measured=survey.names), survey.correlation)
    if survey.levels and set(covariates_of(model)) != set(survey.covariates):
        raise InputError("with ordinal items, the models must have the same covariates.", str(path))
    fits = [("this model", found), (path.name, fit_survey(model, survey, as_names(options.equal)))]
    (a, general), (b, restricted) = sorted(fits, key=lambda pair: pair[1].model.df)
    if general.model.df == restricted.model.df or not is_nested(general, restricted):
        raise InputError(
            "neither model is a restriction of the other, so no χ² test compares them. "
            "Compare their AIC or BIC.",
            str(path),
        )
    return [
        Comparison.of(a, general),
        Comparison.of(b, restricted, nested_test(general, restricted)),
    ]
