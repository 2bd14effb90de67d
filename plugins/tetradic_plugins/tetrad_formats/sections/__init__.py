"""TETRAD's files of `/name` sections. The module of each name has its `read(section)`."""

import pkgutil
from importlib import import_module
from pathlib import Path

from tetradic.data.sheet import Sheet
from tetradic.errors import InputError, unknown
from tetradic.inputs import Inputs
from tetradic.io.text import read_text
from tetradic_plugins.tetrad_formats.words import split_sections


def read(path: Path) -> Inputs:
    return of_text(read_text(path), str(path))


def of_text(text: str, source: str) -> Inputs:
    known = [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]
    content = Inputs(files=(source,))
    sections = split_sections(text, source)
    variables = [line for part in sections if part.name == "variables" for line in part.lines]
    sections = [part._replace(variables=variables) for part in sections if part.name != "variables"]
    for section in sorted(sections, key=lambda section: section.name != "graph"):
        if section.name not in known:
            raise unknown("section", f"/{section.name}", (f"/{k}" for k in known), section.where)
        reader = import_module(f"{__name__}.{section.name}")
        content = content.merged(reader.read(section._replace(graph=content.graph)))
    if variables and not isinstance(content.data, Sheet):
        raise InputError("/variables needs a section of rows, such as /raw.", variables[0].where)
    return content
