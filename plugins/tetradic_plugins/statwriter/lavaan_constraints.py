"""The statements of lavaan's syntax that relate labels: `==` and `:=`."""

from collections import Counter

import attrs

from tetradic.errors import InputError
from tetradic.sem.expressions import Expression
from tetradic.sem.specification import Parameter, Specification
from tetradic_plugins.statwriter.lavaan_statements import NAME, VALUE, Statement


def constrained(model: Specification, relations: list[Statement]) -> Specification:
    """The model with its equalities, definitions and linear constraints."""
    later = [form for own in model.by_group.values() for form in own[1:]]
    rows = [*model.parameters, *model.mean_structure, *later]
    keys = ["".join(p[:3]) for p in rows[: len(rows) - len(later)]]
    keys += [f"{''.join(p[:3])}.{at}" for at, p in enumerate(later)]
    if not relations and not any(p.label for p in rows):
        return model
    labels = {p.label for p in rows if p.label}
    # Each parameter's key and each label leads to the one label of all that are equal to it.
    sets = {key: p.label or key for key, p in zip(keys, rows, strict=True)}
    sets |= {label: label for label in labels}
    fixed = [(key, p.value) for key, p in zip(keys, rows, strict=True) if p.value is not None]
    others = []
    for relation in relations:
        a, b = "".join(relation.left), "".join(relation.right)
        if relation.op == "==" and a in sets and VALUE.fullmatch(b):
            fixed.append((a, float(b)))
        elif relation.op == "==" and a in sets and b in sets:
            kept, lost = sets[b], sets[a]
            sets = {key: kept if own == lost else own for key, own in sets.items()}
        else:
            others.append(relation)
    values: dict[str, float] = {}
    for key, value in fixed:
        if values.setdefault(sets[key], value) != value:
            raise InputError(f"'{sets[key]}' is fixed at two different values. Keep one.")
    sizes = Counter(sets[key] for key in keys)
    rows = [
        p._replace(value=values.get(own), label=own if p.label or sizes[own] > 1 else "")
        for p, own in zip(rows, map(sets.__getitem__, keys), strict=True)
    ]
    count, first = len(model.parameters), len(rows) - len(later)
    forms: dict[tuple[str, str, str], tuple[Parameter, ...]] = {}
    for p in rows:
        if p.place in model.by_group:
            forms[p.place] = (*forms.get(p.place, ()), p)
    definitions, constraints = _expressions(others, {label: sets[label] for label in labels})
    return attrs.evolve(
        model,
        parameters=tuple(rows[:count]),
        mean_structure=tuple(rows[count:first]),
        by_group=forms,
        definitions=definitions,
        constraints=constraints,
    )


def _expressions(
    relations: list[Statement], labels: dict[str, str]
) -> tuple[dict[str, Expression], tuple[Expression, ...]]:
    """A definition keeps the names of earlier ones, and a constraint has them written out."""
    definitions: dict[str, Expression] = {}
    constraints = []
    renamed = {label: [own] for label, own in labels.items()}
    written_out: dict[str, list[str]] = {}
    for left, op, right, where in sorted(relations, key=lambda relation: relation.op != ":="):
        words = right if op == ":=" else [*left, "-", "(", *right, ")"]
        expression = Expression(tuple(words), where)
        for label in expression.labels:
            if label not in labels and label not in definitions:
                raise InputError(f"no parameter has the label '{label}'.", where)
        expression = expression.replacing(renamed)
        whole = expression.replacing(written_out)
        if op == "==":
            if whole.degree != 1:
                raise InputError("nonlinear constraints are not supported.", where)
            constraints.append(whole)
        elif len(left) != 1 or not NAME.fullmatch(left[0]) or left[0] in labels | definitions:
            raise InputError("a new name must stand before :=.", where)
        else:
            definitions[left[0]], written_out[left[0]] = expression, ["(", *whole.words, ")"]
    return definitions, tuple(constraints)
