"""Searches that allow feedback."""

from tetradic import hookimpl
from tetradic.interfaces import Plugin


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return []
