"""The conformance suite. What a plugin declares selects its checks."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

import attrs

from tetradic.errors import InputError
from tetradic.interfaces import Plugin
from tetradic.testing import answers, commands, declarations, searches

__all__ = ["Check", "conformance_checks"]


@attrs.frozen
class Check:
    """Call it. It raises AssertionError, saying what is wrong, if the plugin does not conform."""

    function: Callable[..., None]
    plugin: Plugin
    arguments: tuple[Any, ...] = ()

    def __call__(self) -> None:
        try:
            self.function(self.plugin, *self.arguments)
        except InputError as error:
            raise AssertionError(str(error)) from error

    def __str__(self) -> str:
        return "-".join([self.plugin.name, self.function.__name__, *map(str, self.arguments)])


def conformance_checks(
    plugin: Plugin | type[Plugin], files: Iterable[str | PathLike[str]] = ()
) -> list[Check]:
    """The checks for a plugin. A class is tried with its default options, and a reader on `files`.

    Example:
        >>> fisher_z = tetradic.Registry().get(tetradic.IndependenceTest, "fisher-z")
        >>> for check in tetradic.testing.conformance_checks(fisher_z):
        ...     check()
    """
    instance = plugin() if isinstance(plugin, type) else plugin
    checks = [Check(function, instance) for function in declarations.CHECKS]
    role = instance.returns if instance.kind == "search" else instance.kind
    for function, kinds in (
        (answers.CHECKS | searches.CHECKS | commands.CHECKS).get(role, {}).items()
    ):
        checks += [Check(function, instance, (kind,)) for kind in kinds if kind in instance.accepts]
    return checks + [Check(commands.reads_alike_twice, instance, (file,)) for file in files]
