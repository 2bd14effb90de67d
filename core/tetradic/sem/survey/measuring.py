"""The fit of models that a search proposes, as `estimate` would report it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.running import current
from tetradic.sem.specification import Specification
from tetradic.sem.survey.data import Survey, needs_survey, survey_of
from tetradic.sem.survey.fitting import fit_survey
from tetradic.sem.survey.items import covariates_of, with_items
from tetradic.sem.survey.solutions import measures, solutions

Measures = dict[str, Any]


class Measurer:
    """Fits models to one data set, and keeps the statistics that they share."""

    def __init__(self, data: object, continuous: Collection[str] = ()) -> None:
        self._data, self._continuous = data, continuous
        self._surveys: dict[object, Survey | None] = {}

    def __call__(
        self, model: Specification, normal: Callable[[], tuple[Measures | None, bool]]
    ) -> tuple[Measures | None, bool]:
        """The measures, if they can be had, and whether the estimates are admissible.

        `normal` gives the same from one covariance matrix, where that will do.
        """
        try:
            if (survey := self._survey(model)) is None:
                return normal()
            found = fit_survey(model, survey)
            return measures(found, solutions(found)), found.admissible
        except InputError as error:
            current().warn(f"A model's fit is not known: {error}")
            return None, False

    def _survey(self, model: Specification) -> Survey | None:
        if not isinstance(self._data, Table):
            return None
        table = with_items(model, self._data.select(model.measured), self._continuous)
        key = (table.names, table.ordinal, *covariates_of(model))
        if key not in self._surveys:
            self._surveys[key] = (
                survey_of(model, table) if needs_survey(model, table, None) else None
            )
        return self._surveys[key]
