"""In lavaan a number with `*` fixes a parameter. What `sem` would add by default is fixed at 0."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from tetradic import Inputs
from tetradic.io.exporting import check_marks, check_names
from tetradic.running import current
from tetradic.sem.preparation import specification_for
from tetradic.sem.specification import Parameter, Specification
from tetradic_plugins.statwriter import jobs
from tetradic_plugins.statwriter.jobs import decimal
from tetradic_plugins.statwriter.lavaan_syntax import correlated_by_default, parse

_RESERVED = (
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA"
    "|NA_(integer|real|character|complex)_|efa|group|level|block|class"
)
_MOST_PAIRED = 10
"""The largest group whose default covariances are fixed at 0 pair by pair."""


def r_namer() -> jobs.Namer:
    return jobs.Namer(200, _RESERVED, extra="_.", cased=True)


def model_lines(content: Inputs) -> Iterator[str]:
    """The model alone. It has to meet its data later, so no name may change."""
    graph, namer = content.main_graph(), r_namer()
    remedy = "Direct them, as equivalent --pick does, or save as .g or .json."
    check_marks(graph, "lavaan's syntax", ["-->", "<->"], remedy)
    if content.kind == "linear":
        current().warn("A .lav file holds the model without its values. Save as .lm to keep them.")
    names = _names(graph.nodes, getattr(content.model, "products", {}), namer)
    rule = "a name is a letter followed by letters, digits, _ or ."
    check_names(graph, "lavaan's syntax", lambda name: names[name] != name, rule)
    specification = specification_for(content.model, graph)
    return statements(specification, names, namer)


def _names(
    variables: Sequence[str], products: Mapping[str, tuple[str, str]], namer: jobs.Namer
) -> dict[str, str]:
    """A product keeps its form, `a:b`."""
    names = namer.names(dict.fromkeys(x for name in variables for x in products.get(name, [name])))
    return names | {name: f"{names[a]}:{names[b]}" for name, (a, b) in products.items()}


def statements(
    specification: Specification,
    names: dict[str, str],
    namer: jobs.Namer,
    ordinal: Collection[str] = (),
) -> Iterator[str]:
    """An ordinal item's error variance is no parameter, and so is not stated."""
    derived = {Parameter(names[v], "~~", names[v]).place for v in ordinal}
    rows = [*specification.parameters, *specification.mean_structure]
    forms = [form for own in specification.by_group.values() for form in own]
    labelled = [p.label for p in (*rows, *forms) if p.label]
    labels = namer.names(dict.fromkeys([*labelled, *specification.definitions]))
    # Only =~ makes a latent, and `sem` adds the covariates' moments itself.
    undeclared = set(specification.latents) - {
        p.lhs for p in specification.parameters if p.op == "=~"
    }
    covariates, stated = set(specification.covariates), []
    by_group = {}
    for parameter in rows:
        lhs, op, rhs, value, label = parameter
        if op == "~" and rhs in undeclared:
            lhs, op, rhs = rhs, "=~", lhs
        if op != "~~" or not {lhs, rhs} <= covariates:
            rhs = rhs if op in ("~1", "|") else names[rhs]
            stated.append(Parameter(names[lhs], op, rhs, value, label))
            by_group[stated[-1].place] = specification.by_group.get(parameter.place)
    stated += _zero_paths(stated, list(names.values()))
    added = parse("\n".join(parameter.name for parameter in stated))
    known = {parameter.place for parameter in stated}
    stated += [
        parameter._replace(value=0.0)
        for parameter in added.parameters
        if parameter.place not in known and parameter.lhs not in added.covariates
    ]
    markers = {p.lhs: p for p in reversed(stated) if p.op == "=~"}
    for parameter in (p for p in stated if p.place not in derived):
        own, modifiers = by_group.get(parameter.place) or (parameter,), []
        if any(p.value is not None for p in own) or parameter is markers.get(parameter.lhs):
            modifiers.append(["NA" if p.value is None else decimal(p.value) for p in own])
        if any(p.label for p in own):
            modifiers.append([labels[p.label] if p.label else namer.name("own") for p in own])
        op, rhs = ("~", "1") if parameter.op == "~1" else parameter[1:3]
        words = [x[0] if len(x) == 1 else f"c({', '.join(x)})" for x in modifiers]
        yield f"{parameter.lhs} {op} {' + '.join(f'{word}*{rhs}' for word in words) or rhs}"
    renamed = {label: [name] for label, name in labels.items()}
    for name, expression in specification.definitions.items():
        yield f"{labels[name]} := {expression.replacing(renamed)}"
    yield from (f"{zero.replacing(renamed)} == 0" for zero in specification.constraints)


def _zero_paths(stated: list[Parameter], names: list[str]) -> list[Parameter]:
    """Paths of 0 that keep `sem` from correlating a large group, at one line for each member.

    A latent with a cause is no longer a source, and a variable with an effect no longer an outcome.
    """
    paths = []
    factors, _, _ = correlated_by_default(stated, names)
    if len(factors) > _MOST_PAIRED:
        paths += [Parameter(factor, "~", factors[0], 0.0) for factor in factors[1:]]
    _, outcomes, _ = correlated_by_default(stated + paths, names)
    if len(outcomes) > _MOST_PAIRED:
        paths += [Parameter(outcomes[-1], "~", outcome, 0.0) for outcome in outcomes[:-1]]
    return paths
