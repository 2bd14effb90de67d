"""Each group's parameters, with lavaan's defaults for means, thresholds and equal groups."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from tetradic.errors import InputError, unknown
from tetradic.sem.specification import Parameter, Specification
from tetradic.sem.survey.samples import ONE

EQUAL = (
    "loadings", "thresholds", "intercepts", "means", "regressions",
    "residuals", "residual.covariances", "lv.variances", "lv.covariances",
)  # fmt: skip
"""The kinds of parameter that groups can share, as lavaan's `group.equal` names them."""

SHARED = "\0"
"""Starts the label of a parameter that is equal in all groups because its kind is."""


def parameter_table(
    model: Specification, groups: int, equal: Collection[str], levels: Mapping[str, int]
) -> list[list[Parameter]]:
    """Every group has the same rows: the equations' own, then thresholds, then scales.

    `levels` counts those of each ordinal item.
    """
    equal = checked_kinds(model, groups, equal, levels)
    stated = {p.place: p for p in model.mean_structure}
    items = [name for name in model.measured if name in levels]
    rest = [Parameter(name, "~1", ONE) for name in model.names] + [Parameter(ONE, "~~", ONE, 1.0)]
    rest += [Parameter(v, "|", f"t{k}") for v in items for k in range(1, levels[v])]
    rest += [Parameter(v, "~*~", v) for v in items]
    for place in sorted(stated.keys() - {p.place for p in rest}):
        raise InputError(
            f"the data have no {stated[place].name}. Thresholds and scales belong to ordinal "
            "items, which have one threshold fewer than levels."
        )
    table: list[list[Parameter]] = [[] for _ in range(groups)]
    for row in (*model.parameters, *rest):
        forms = model.by_group.get(row.place)
        if row.op in ("~1", "~*~") and row.place not in stated:
            later = _default(row, model, equal, levels)
            forms = (_default(row, model, (), levels), *[later] * (groups - 1))
        forms = forms or (stated.get(row.place, row),) * groups
        if row.is_variance and row.lhs in levels:
            if any(p.value is not None or p.label for p in forms):
                raise InputError(
                    f"'{row.lhs}' is ordinal, so its error variance follows from the rest. "
                    "Leave it free, or use --continuous."
                )
            forms = (row._replace(value=0.0),) * groups
        if _kind(row, model) in equal and not any(p.label for p in forms):
            value = next((p.value for p in forms if p.value is not None), None)
            shared = row._replace(value=value, label=SHARED + row.name)
            forms = tuple(shared if p.value is None else p for p in forms)
        for own, form in zip(table, forms, strict=True):
            own.append(form)
    return table


def checked_kinds(
    model: Specification, groups: int, equal: Collection[str], levels: Mapping[str, int]
) -> set[str]:
    """The kinds that the groups share. Refuses a model that does not suit their number."""
    for kind in set(equal).difference(EQUAL):
        raise unknown("kind of parameter", kind, EQUAL)
    if groups == 1 and (equal or model.by_group):
        what = "--equal" if equal else "c() in the model"
        raise InputError(f"{what} needs several groups. Name their column with --group.")
    for forms in model.by_group.values():
        if len(forms) != groups:
            raise InputError(f"{forms[0].name} needs one item in c() for each of {groups} groups.")
    if groups > 1 and any("~" in p.label for p in model.parameters):
        raise InputError("equal() is not supported with groups. Use labels.")
    if levels and "residuals" in equal:
        raise InputError("an ordinal item's error variance is no parameter, so it cannot be equal.")
    # An item's intercept is 0, and its thresholds take that place.
    return {*equal, "thresholds"} if levels and "intercepts" in equal else set(equal)


def _default(
    row: Parameter, model: Specification, equal: Collection[str], levels: Mapping[str, int]
) -> Parameter:
    """An intercept or a scale in a later group, which equalities set free (Wu and Estabrook)."""
    if row.op == "~*~":
        free = "thresholds" in equal and levels[row.lhs] > 2
        return row._replace(value=None if free else 1.0)
    if row.lhs in model.latents:
        free = "intercepts" in equal and "means" not in equal
        # Of a latent that measures another, only one of the two means can be known.
        free = free and any(
            p.lhs == row.lhs and p.op == "=~" and p.rhs in model.measured for p in model.parameters
        )
    else:
        free = row.lhs not in levels or ("thresholds" in equal and "intercepts" not in equal)
    return row._replace(value=None if free else 0.0)


def _kind(row: Parameter, model: Specification) -> str:
    if row.lhs in model.covariates:
        return ""
    latent = row.lhs in model.latents
    if row.is_variance:
        return "lv.variances" if latent else "residuals"
    if row.op == "~~":
        return "lv.covariances" if latent and row.rhs in model.latents else "residual.covariances"
    kinds = {"=~": "loadings", "~": "regressions", "|": "thresholds"}
    return (kinds | {"~1": "means" if latent else "intercepts"}).get(row.op, "")
