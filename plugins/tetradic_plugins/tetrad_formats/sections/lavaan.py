"""/lavaan: a model in lavaan's syntax, each of its lines in double quotes."""

from collections.abc import Iterator
from io import BytesIO

from tetradic import InputError, Inputs, Reader
from tetradic.io.text import MOST_TEXT_BYTES
from tetradic.io.unpacking import copied
from tetradic.io.writing import as_text
from tetradic.registry import built_in
from tetradic_plugins.tetrad_formats.words import Quoted, Section, quote


def read(section: Section) -> Inputs:
    text: list[str] = []
    for words, where in section.lines:
        if len(words) != 1 or not isinstance(words[0], Quoted):
            raise InputError("each line of /lavaan stands in double quotes.", where)
        number = int(where.rpartition(" ")[2])  # so that messages name the file's own lines
        text += [""] * (number - 1 - len(text)) + words
    source = section.where.rpartition(", line ")[0]
    file = copied(BytesIO("\n".join(text).encode()), "model.lav", source, MOST_TEXT_BYTES)
    return built_in().get(Reader, "lavaan")().read(file)  # type: ignore[return-value]


def lines(content: Inputs) -> Iterator[str]:
    yield "/lavaan"
    for line in as_text(Inputs(graph=content.graph, model=content.model), "lav").split("\n"):
        yield quote(line, always=True)
