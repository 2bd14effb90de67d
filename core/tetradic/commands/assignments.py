"""Values for variables, as `--evidence` and `--do` take them."""

from collections.abc import Collection, Mapping, Sequence

from tetradic.errors import InputError
from tetradic.models import Model
from tetradic.models.categories import as_numbers
from tetradic.models.linear import LinearModel
from tetradic.options import as_names

Given = Sequence[str] | Mapping[str, object]


def assignments(given: Given, model: Model) -> dict[str, object]:
    """Values for a model's variables. A linear model takes the categories that it was fitted to."""
    if isinstance(model, LinearModel) and model.categories:
        return as_numbers(model, parsed(given, {*model.graph.nodes, *model.categories}))
    return parsed(given, model.graph.nodes)


def parsed(given: Given, names: Collection[str]) -> dict[str, object]:
    """A mapping, from itself or from `X=value` texts. A known name may itself hold `=`."""
    if isinstance(given, Mapping):
        return dict(given)
    values: dict[str, object] = {}
    texts: list[str] = []
    for text in map(str, as_names(given)):
        if texts and "=" not in text and text not in names:  # the rest of a value with a comma
            text = f"{texts.pop()}, {text}"
        texts.append(text)
    for text in texts:
        cuts = [(text[:i].strip(), text[i + 1 :].strip()) for i, c in enumerate(text) if c == "="]
        if not cuts:
            raise InputError(f"'{text}' gives no value. Write it as X=value.")
        name, value = next((cut for cut in reversed(cuts) if cut[0] in names), cuts[0])
        if values.setdefault(name, value) != value:
            raise InputError(f"'{name}' is given two values. Keep one.")
    return values
