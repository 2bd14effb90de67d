"""/independence: a line of all the names, then one fact a line, as `x y` or `x y | given...`."""

from tetradic.data.facts import Facts
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.words import Quoted, Section


def read(section: Section) -> Inputs:
    if not section.lines or "|" in section.lines[0].words:
        raise InputError("/independence must begin with a line of all the names.", section.where)
    facts = Facts([str(word) for word in section.lines[0].words])
    for words, where in section.lines[1:]:
        match [word for word in words if word != "_||_" or isinstance(word, Quoted)]:
            case [x, y]:
                facts.add(x, y, (), where)
            case [x, y, "|", *given]:
                facts.add(x, y, given, where)
            case _:
                raise InputError("expected a fact, as 'x y' or 'x y | a b'.", where)
    return Inputs(facts)
