"""Makes a function a command. Its signature and docstring are all that declares it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property, wraps
from numbers import Number
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import attrs

from tetradic import __version__
from tetradic.errors import unknown
from tetradic.inputs import FORMAT_VERSION, Provenance, Source
from tetradic.interfaces import Plugin, Reader
from tetradic.options import Count, NonNegative, Option, option, options_of
from tetradic.registry import Registry
from tetradic.results import Result, plain
from tetradic.running import Run, started

if TYPE_CHECKING:
    from tetradic.inputs import DataSource, GraphSource, KnowledgeSource
    from tetradic.running import Cancel, ProgressCallback

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


@attrs.frozen(kw_only=True)
class Sources:
    """The options of a command that takes inputs."""

    data: DataSource | None = option(None, "A table or a covariance matrix.")
    graph: GraphSource | None = option(None, "A graph.")
    knowledge: KnowledgeSource | None = option(None, "Background knowledge.")
    model: GraphSource | None = option(None, "A model.")
    reader: str | Reader | None = option(
        None, "The reader plugin, for the files that it recognises, or else for the first."
    )


PARTS = ("data", "graph", "knowledge", "model")
"""The keywords that give further inputs."""


@attrs.frozen(kw_only=True)
class Hooks:
    """The options with which a program embeds any command."""

    registry: Registry | None = option(None, "The plugins to choose from.")
    progress: ProgressCallback | None = option(None, "Called as the work goes on.")
    cancel: Cancel | None = option(None, "Once this is set, the work stops early.")


@attrs.frozen(kw_only=True)
class RunOptions:
    """The options of a command that can take long."""

    time_limit: NonNegative | None = option(None, "Stop after this many seconds.")
    jobs: Count | None = option(None, "How many cores to use. By default, all.")


@attrs.frozen(slots=False)
class Command:
    """A command's function, and the classes and plugin interfaces whose options it also takes."""

    function: Callable[..., Result]
    listed: tuple[type, ...]
    several: Collection[str] = ()

    @cached_property
    def takes_inputs(self) -> bool:
        return bool(self.function.__code__.co_flags & inspect.CO_VARARGS)

    @cached_property
    def groups(self) -> tuple[type, ...]:
        return (*self.listed, *((Sources, Reader) if self.takes_inputs else ()), Hooks)

    @cached_property
    def _sections(self) -> list[str]:
        return re.split(r"\n(?:Args|Example):", inspect.cleandoc(self.function.__doc__ or ""))

    @property
    def description(self) -> str:
        return self._sections[0].strip()

    @cached_property
    def own(self) -> Mapping[str, Option]:
        """The function's keywords, each with its help from the docstring's `Args`."""
        found = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", "".join(self._sections[1:]), re.M)
        helps, module = (
            {name: " ".join(text.split()) for name, text in found},
            self.function.__module__,
        )
        return {
            name: Option.of(name, p.default, helps.get(name, ""), p.annotation, module)
            for name, p in inspect.signature(self.function).parameters.items()
            if p.kind is p.KEYWORD_ONLY
        }

    @cached_property
    def declared(self) -> Mapping[str, Option]:
        """The options that it takes whatever plugins there are."""
        found = dict(self.own)
        for group in self.groups:
            found |= {name: o for name, o in options_of(group).items() if name not in found}
        return found | {name: found[name].several() for name in self.several}

    def options(self, registry: Registry) -> dict[str, Option]:
        """The declared options and its plugins', whose help says which plugin takes them."""
        owners: dict[str, list[tuple[str, Option]]] = {}
        for plugin, described in self._plugin_options(registry):
            owners.setdefault(described.name, []).append((plugin.name, described))
        shared = {name: _shared(own) for name, own in owners.items() if name not in self.declared}
        return {**self.declared, **shared}

    def scoped_options(self, registry: Registry) -> dict[str, Option]:
        """Each plugin's options, under names that begin with the plugin's."""
        return {
            name: attrs.evolve(described, name=name)
            for plugin, described in self._plugin_options(registry)
            if (name := scoped(plugin, described.name)) not in self.declared
        }

    def _plugin_options(self, registry: Registry) -> Iterator[tuple[type[Plugin], Option]]:
        for group in self.groups:
            for plugin in registry.all(group) if issubclass(group, Plugin) else ():
                yield from ((plugin, described) for described in options_of(plugin).values())

    def signature(self, registry: Registry) -> inspect.Signature:
        """The function's signature with every option spelt out."""
        parameter, written = inspect.Parameter, inspect.signature(self.function)
        inputs = [p for p in written.parameters.values() if p.kind is p.VAR_POSITIONAL]
        keywords = [
            parameter(name, parameter.KEYWORD_ONLY, default=o.default, annotation=o.annotation)
            for name, o in self.options(registry).items()
        ]
        others = [parameter("plugin_options", parameter.VAR_KEYWORD, annotation="object")]
        return written.replace(parameters=inputs + keywords + others * self.takes_inputs)

    def __call__(self, inputs: tuple[Source, ...], keywords: dict[str, Any]) -> Result:
        hooks = {k: v for k in options_of(Hooks) if (v := keywords.pop(k, None)) is not None}
        # Checking a generator would use it up.
        keywords = {k: tuple(v) if isinstance(v, Iterator) else v for k, v in keywords.items()}
        values = {name: keywords.get(name, o.default) for name, o in self.declared.items()}
        with started(**hooks, options=values, given=set(keywords), provenance=Provenance()) as run:
            self._check(keywords, run.registry)
            if RunOptions in self.groups:
                _apply(
                    RunOptions(**{k: keywords.pop(k, None) for k in options_of(RunOptions)}), run
                )
            result = self.function(*inputs, **keywords)
        settings = {"command": self.function.__name__} | {k: values[k] for k in self._recorded}
        settings |= run.settings | {"version": __version__, "format_version": FORMAT_VERSION}
        return attrs.evolve(
            result,
            warnings=tuple(run.warnings),
            settings=plain(settings),
            provenance=run.provenance,
        )

    @cached_property
    def _recorded(self) -> list[str]:
        """The options that stand in the settings even if they were not given."""
        groups = (options_of(group) for group in self.groups if getattr(group, "recorded", False))
        return [k for part in (*groups, self.own) for k, o in part.items() if o.kind is not object]

    def _check(self, keywords: dict[str, Any], registry: Registry) -> None:
        for name, value in keywords.items():
            if name in self.declared:
                if value is not None or name in self._recorded:
                    self.declared[name].check(value)
            elif name not in (known := self.options(registry)) | self.scoped_options(registry):
                raise unknown("option", name, known)


def scoped(plugin: type[Plugin], name: str) -> str:
    """The keyword that gives an option to this plugin alone, such as `gaussian_bic_penalty`."""
    return f"{plugin.name.replace('-', '_')}_{name}"


def _apply(running: RunOptions, run: Run) -> None:
    run.jobs = running.jobs or run.jobs
    if running.time_limit is not None:
        run.limit(running.time_limit)
        run.settings["time_limit"] = running.time_limit


def _shared(declarations: list[tuple[str, Option]]) -> Option:
    """One flag for an option that several plugins declare. The chosen plugin checks the value."""
    first = declarations[0][1]
    shared = attrs.evolve(
        first, help=f"({', '.join(name for name, _ in declarations)}) {first.help}"
    )
    if any((o.choices, o.default) != (first.choices, first.default) for _, o in declarations):
        shared = attrs.evolve(shared, choices=(), default=None)
    if any(o.kind is not first.kind for _, o in declarations):
        shared = attrs.evolve(shared, kind=Number)
    return shared


def command(
    *groups: type, several: Collection[str] = ()
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function a command: check its options, and record its warnings and settings.

    Its keywords are its options, and its docstring's `Args` their help. `groups` are the option
    classes and plugin interfaces that its `**options` feed. Those named in `several` may be given
    more than one value.

    Example:
        >>> @tetradic.command()
        ... def roots(*inputs, **options):
        ...     "Describe the first variable in a causal order."
        ...     graph = tetradic.Request(inputs, options).graph()
        ...     return tetradic.describe(graph, x=graph.causal_order()[0])
        >>> roots(tetradic.Graph(edges=[("rain", "flood")])).descendants
        ('flood',)
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        described = Command(function, groups, several)

        @wraps(function)
        def call(*inputs: Any, **keywords: Any) -> Any:
            return described(inputs, keywords)

        call.command = described  # type: ignore[attr-defined]
        return call

    return decorate
