"""Finds plugins and commands through pluggy, and looks them up."""

import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from inspect import isabstract
from typing import Any, TypeVar, cast

import pluggy

from tetradic.errors import InputError, listed, unknown
from tetradic.interfaces import INTERFACES, Plugin
from tetradic.options import options_of

P = TypeVar("P", bound=Plugin)

hookimpl = pluggy.HookimplMarker("tetradic")
_hookspec = pluggy.HookspecMarker("tetradic")


class _Hooks:
    @_hookspec
    def tetradic_plugins(self) -> Iterable[type[Plugin]]:
        """Return the plugin classes that this package provides."""
        return ()

    @_hookspec
    def tetradic_commands(self) -> Iterable[Callable[..., Any]]:
        """Return the functions, decorated with `tetradic.command`, that this package provides."""
        return ()


class Registry:
    """A set of plugins: the installed ones, unless `installed=False`, and any that are added."""

    def __init__(self, *plugins: type[Plugin], installed: bool = True) -> None:
        self._manager = pluggy.PluginManager("tetradic")
        self._manager.add_hookspecs(_Hooks)
        self._classes: dict[tuple[str, str], type[Plugin]] = {}
        self._commands: dict[str, Callable[..., Any]] = {}
        self._private = not installed
        self.broken: dict[str, str] = {}
        """Why each entry point that failed to load did so."""
        if installed:
            self._load(_entry_points())
        self.add(*plugins)

    def _load(self, points: Iterable[EntryPoint]) -> None:
        for point in points:
            try:
                self.register(point.load())
            except (Exception, SystemExit) as error:
                self.broken[point.name] = f"{type(error).__name__}: {error}"

    def register(self, provider: object) -> None:
        """Add what a module or object offers through `tetradic_plugins` and `tetradic_commands`."""
        if self._manager.is_registered(provider):
            return
        self._manager.register(provider, str(id(provider)))
        plugins, commands = (
            [own.function for own in hook.get_hookimpls() if own.plugin is provider]
            for hook in (self._manager.hook.tetradic_plugins, self._manager.hook.tetradic_commands)
        )
        if not plugins and not commands:
            raise InputError(
                "it has no tetradic_plugins or tetradic_commands marked with @hookimpl."
            )
        for hook in plugins:
            self.add(*cast(Iterable[type[Plugin]], hook()))
        for hook in commands:
            for function in cast(Iterable[Callable[..., Any]], hook()):
                self._add_command(function)

    def _add_command(self, function: Callable[..., Any]) -> None:
        if not hasattr(function, "command"):
            raise InputError(f"{function!r} is not decorated with @tetradic.command().")
        name = function.__name__.replace("_", "-")
        if self._commands.setdefault(name, function) is not function:
            raise InputError(f"there is already a command named '{name}'.")

    @property
    def commands(self) -> list[str]:
        """The commands' names."""
        return sorted(self._commands)

    def command(self, name: str) -> Any:
        """The function behind a command. Its attribute `command` describes it."""
        if name not in self._commands:
            raise self._absent("command", name, self.commands)
        return self._commands[name]

    def _absent(self, kind: str, name: str, known: Iterable[str]) -> InputError:
        if name in self.broken:
            return InputError(f"the plugin '{name}' is broken ({self.broken[name]}). Reinstall it.")
        error = unknown(kind, name, known)
        if self.broken:
            return InputError(f"{error} These plugins failed to load: {listed(self.broken)}.")
        return error

    def add(self, *plugins: type[Plugin]) -> None:
        """Add plugin classes."""
        for plugin in plugins:
            self._admit(plugin)

    def _admit(self, plugin: type[Plugin]) -> None:
        if not (isinstance(plugin, type) and issubclass(plugin, INTERFACES)) or isabstract(plugin):
            raise InputError(f"{plugin!r} is not a class that implements a plugin interface.")
        options_of(plugin)
        if self._classes.setdefault((plugin.kind, plugin.name), plugin) is not plugin:
            raise InputError(f"there is already a {plugin.kind} named '{plugin.name}'.")

    def all(self, interface: type[P]) -> list[type[P]]:
        """The plugins of an interface, by name."""
        classes = self._classes
        if self._private and interface.essential:
            classes = built_in()._classes | classes
        found = [plugin for plugin in classes.values() if interface in plugin.__mro__]
        return cast(list[type[P]], sorted(found, key=lambda plugin: plugin.name))

    def get(self, interface: type[P], name: str) -> type[P]:
        """The plugin of this name."""
        known = {plugin.name: plugin for plugin in self.all(interface)}
        if name not in known:
            raise self._absent(interface.kind, name, known)
        return known[name]

    def default(
        self, interface: type[P], accepts: str, returns: str | None = None, **traits: object
    ) -> type[P]:
        """The plugin of highest priority that takes this kind of input and has these traits."""
        fitting = [
            plugin
            for plugin in self.all(interface)
            if accepts in plugin.accepts
            and returns in (None, plugin.returns)
            and all(getattr(plugin, trait) == value for trait, value in traits.items())
        ]
        if not fitting:
            raise InputError(f"no installed {interface.kind} works on {accepts} input.")
        return max(fitting, key=lambda plugin: plugin.priority)


@cache
def installed() -> Registry:
    """The registry that is used when no other is given."""
    return Registry()


@cache
def built_in() -> Registry:
    """Tetradic's own plugins and commands. It loads no other package."""
    registry = Registry(installed=False)
    registry._private = False
    registry._load(filter(_is_built_in, _entry_points()))
    return registry


def _entry_points() -> list[EntryPoint]:
    """Built-ins come first, so that no other package takes over one of their names."""
    return _found_on(tuple(sys.path))


@lru_cache(1)
def _found_on(path: tuple[str, ...]) -> list[EntryPoint]:
    return sorted(entry_points(group="tetradic"), key=lambda point: not _is_built_in(point))


def _is_built_in(point: EntryPoint) -> bool:
    return point.module.partition(".")[0] in ("tetradic", "tetradic_plugins")
