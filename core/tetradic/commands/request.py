"""Resolves what a command was given: files into checked inputs, and names into plugins."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import attrs

from tetradic.commands.acceptance import accepted
from tetradic.commands.declaration import PARTS, scoped
from tetradic.commands.search_options import SearchOptions
from tetradic.data.facts import TrueGraph
from tetradic.data.preparation import announced, inspect, prepare
from tetradic.data.read_options import ReadOptions
from tetradic.data.table import ROW_LABELS, Table, complete_rows
from tetradic.errors import InputError, listed, near_misses
from tetradic.graph.informing import informed
from tetradic.graph.knowledge import Background, Knowledge, Statement
from tetradic.graph.lags import Lags
from tetradic.graph.mixed import Graph
from tetradic.graph.validation import refuse_selection
from tetradic.inputs import Source
from tetradic.interfaces import INTERFACES, Plugin, Score, Search
from tetradic.io.groups import as_groups
from tetradic.io.reading import merged, read_each
from tetradic.options import as_list, options_of
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.running.parallel import Parallel

if TYPE_CHECKING:
    from tetradic.data import Data

P = TypeVar("P", bound=Plugin)
T = TypeVar("T")


class Request:
    """The inputs and `**options` of one call. All that it settles is recorded in the settings.

    A command asks it for `data()`, `graph()` and each `plugin()`, then calls `finish()`.
    """

    def __init__(self, sources: Sequence[Source], options: Mapping[str, Any]) -> None:
        self.run = current()
        self._options = dict(options)
        self._used: set[str] = set()
        self._chosen: list[str] = []
        self._owners: dict[str, type[Plugin]] = {}
        self._settled: Data | None = None
        self._aside: Collection[str] = ()
        parts = [source for part in PARTS if (source := self._options.pop(part, None)) is not None]
        self.contents = read_each(
            [*sources, *parts], self._options.pop("reader", None), self.run.registry, self._made
        )
        """What each source holds."""
        contents = self.contents
        if "group" in self.run.options:
            contents, group = as_groups(contents, self._options.get("group"))
            self._options |= {"group": group} if group else {}
        self.inputs = merged(contents)
        files = tuple(dict.fromkeys(self.run.provenance.files + self.inputs.files))
        self.run.provenance = self.run.provenance._replace(files=files)
        self.run.settings["files"] = files
        if "reader" in options:
            self.run.settings["reader"] = getattr(options["reader"], "name", options["reader"])
        limit = None if self.inputs.knowledge is None else self.inputs.knowledge.time_limit
        if limit is not None and self.run.options.get("time_limit") is None:
            self.run.limit(limit)

    def apart(self, source: Source) -> Request:
        """A request for one further input, with the same options. What it takes counts as used."""
        other = Request((source,), self._options)
        self._used |= other._used
        return other

    def take(self, group: type[T]) -> T:
        """An instance of a class of options. Of several values for one, it has the first."""
        declared = options_of(group)
        given = {name: self._options[name] for name in declared if name in self._options}
        self._used |= given.keys()
        self.run.settings |= given
        single = {k: next(iter(as_list(v)), None) for k, v in given.items() if not declared[k].many}
        return group(**given | single)

    def values(self, name: str) -> list[Any]:
        """All the values of an option that may have several."""
        return as_list(self._options.get(name))

    def _made(self, plugin: type[P]) -> P:
        """A plugin with its options: each under its scoped name, or else under its own."""
        given = {}
        for name in options_of(plugin):
            if (keyword := scoped(plugin, name)) not in self._options:
                if name == "seed" and self.run.options.get("seed") is not None:
                    given[name] = self.run.options["seed"]
                    continue
                self._refuse_collision(plugin, keyword := name)
            if keyword in self._options:
                given[name] = self._options[keyword]
                self._used.add(keyword)
                self.run.settings[keyword] = given[name]
        return plugin(**given)

    def _refuse_collision(self, plugin: type[Plugin], name: str) -> None:
        """An option that was given must be meant for the command or for one plugin, not two."""
        if name in self.run.options:
            rival = "the command" if name in self.run.given else ""
        else:
            first = self._owners.setdefault(name, plugin)
            shared = name in self._options and first.kind != plugin.kind
            rival = f"the {first.kind} '{first.name}'" if shared else ""
        if rival:
            own = scoped(plugin, name).replace("_", "-")
            raise InputError(
                f"'{name}' is an option of both {rival} and the {plugin.kind} '{plugin.name}'. "
                f"Give the latter's as --{own}."
            )

    def finish(self) -> None:
        """Call before the work starts: refuses options that nothing chosen takes."""
        if not (unused := sorted(self._options.keys() - self._used)):
            return
        what = f"the option '{(name := unused[0])}'"
        if name in options_of(Parallel):
            raise InputError(f"{what} is for repeated runs. Add --bootstrap, or leave it out.")
        owners = [
            f"the {plugin.kind} '{plugin.name}'"
            for interface in INTERFACES
            for plugin in self.run.registry.all(interface)
            if any(name in (own, scoped(plugin, own)) for own in options_of(plugin))
        ]
        remedy = f"Choose {' or '.join(owners)}, or leave it out" if owners else "Leave it out"
        chosen = " or ".join(self._chosen) or "this input"
        raise InputError(f"{what} does not apply to {chosen}. {remedy}.")

    def seed(self, seed: int | None) -> int:
        """The given seed, or else a random one."""
        self.run.settings["seed"] = seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        return seed

    def settle(self, data: Data, **changes: Any) -> None:
        """Replace the data by some that are already typed and checked."""
        self.inputs, self._settled = attrs.evolve(self.inputs, data=data, **changes), data

    def data(
        self,
        only: Collection[str] | None = None,
        discrete: Collection[str] = (),
        labels: Mapping[str, str | None] | None = None,
    ) -> Data:
        """The data, typed and checked; if `only` is given, just those of the variables.

        `labels` names the columns that give the rows' "groups", "units" and "time".
        """
        if (data := self._settled) is not None:
            return data.select([name for name in data.names if only is None or name in only])
        if self.inputs.data is None:
            raise InputError("there are no data. Give a table or a covariance matrix.")
        found = inspect(self.inputs.data, self.take(ReadOptions), only, discrete, labels)
        self._aside = found.aside
        return announced(found)

    def graph(self, *, selection: bool = False) -> Graph:
        """The graph, or else the model's. Beside data, the names that those lack are latent.

        One with selection variables is refused, unless the command allows for `selection`.
        """
        graph, data = self.inputs.main_graph(), self.inputs.data
        if not selection:
            refuse_selection(graph)
        if not graph.finished:
            self.run.warn("The search for this graph was stopped early, so it is unfinished.")
        if data is None:
            if graph.origin.presumed:
                names = listed(graph.latents)
                self.run.warn(f"Taken as latent for their capitals (quote a name if not): {names}.")
            return graph
        model = self.inputs.model
        if self.inputs.kind == "linear" and model.categories and graph == model.graph:
            from tetradic.models.categories import collapsed

            graph = collapsed(model)
        known = {*data.names, *graph.selected, *set(graph.latents) - graph.origin.presumed}
        absent = [name for name in graph.nodes if name not in known]
        lags = Lags.named(absent, data.names)
        for name in absent:
            if name in lags.past:
                raise InputError(
                    f"'{name}' is a lag of '{lags.series(name)}', and this command takes no "
                    "time series. Use build --lags, check, estimate or effect.",
                    graph.origin.lines.get((name,), ""),
                )
            _refuse_misspelling(name, graph, data.names)
        if absent:
            self.run.warn(f"Taken as latent, since the data lack them: {listed(absent)}.")
        return graph.with_latents([*absent, *set(graph.latents) - graph.origin.presumed])

    def informed_graph(self, *, selection: bool = False) -> Graph:
        """The graph, checked against any knowledge, and if a pattern, directed by it."""
        graph = self.graph(selection=selection)
        if not graph.finished:
            raise InputError(
                "the graph is unfinished: its search was stopped early, so it supports no "
                "estimate. Let the search finish."
            )
        if self.inputs.knowledge is None:
            return graph
        return informed(graph, self.knowledge(graph.nodes))

    def true_graph(self) -> Data:
        """The graph, standing in for data."""
        graph = self.graph(selection=True)
        return prepare(TrueGraph(graph, graph.measured), self.take(ReadOptions))

    def knowledge(self, names: Collection[str], required: Graph | None = None) -> Background:
        """The knowledge about these variables, with a graph's measured edges as required ones."""
        knowledge, unused = self.inputs.knowledge or Knowledge(), set[str]()
        for source in (self.inputs.data, self.inputs.graph):
            unused.update(
                source.nodes if isinstance(source, Graph) else getattr(source, "names", ())
            )
        if required is not None:
            knowledge += Knowledge(statements=requirements(required))
        for statement in knowledge.statements:
            if statement.command != "requiredirect" or not self._aside:
                continue
            absent = {name.casefold() for name in statement.names if name not in names}
            if lost := {name for name in self._aside if name.casefold() in absent}:
                message = f"'{min(lost)}' was set aside, so it can have no edge. Remove this one."
                raise InputError(message, statement.where)
        return knowledge.resolve(list(names), sorted(unused) if knowledge.statements else ())

    def plugin(
        self,
        interface: type[P],
        choice: str | P | None,
        kind: str,
        returns: str | None = None,
        key: str = "",
        **traits: object,
    ) -> P:
        """The chosen plugin, or else the default for this kind of input, with its options.

        Its name is recorded under `key`, by default the kind of its interface.
        """
        if choice is None or isinstance(choice, str):
            registry = self.run.registry
            found = (
                registry.default(interface, kind, returns, **traits)
                if choice is None
                else registry.get(interface, choice)
            )
            plugin = self._made(found)
        elif isinstance(choice, interface):
            plugin = choice
        else:
            raise InputError(f"{interface.kind} must be a name or an instance of a plugin.")
        if returns not in (None, plugin.returns):
            what = f"the {interface.kind} '{plugin.name}'"
            raise InputError(f"{what} returns a {plugin.returns}, but a {returns} is needed here.")
        self._chosen.append(plugin.name)
        self.run.settings[key or interface.kind.replace("-", "_")] = plugin.name
        for name in options_of(type(plugin)):
            owner = self._owners.setdefault(name, type(plugin))
            shared = name in self.run.options or owner.kind != plugin.kind
            self.run.settings[scoped(type(plugin), name) if shared else name] = getattr(
                plugin, name
            )
        return plugin

    def problem(
        self,
        search: Search,
        data: Data,
        options: SearchOptions,
        required: Graph | None = None,
    ) -> Problem:
        """The problem for a search, with a plugin for each interface that it uses."""
        for interface, choice in options.choices.items():
            if choice is not None and interface not in search.uses:
                raise InputError(f"the search '{search.name}' uses no {interface.kind}.")
        parts: dict[type[Plugin], Plugin] = {}
        data = suited(data, search)
        for interface in search.uses:
            # The scores for mixed data can use rows with gaps, and those for discrete data cannot.
            gappy = (
                interface is Score
                and isinstance(data, Table)
                and data.kind == "discrete"
                and not data.mostly_whole
            )
            kind = "mixed" if gappy else data.kind
            parts[interface] = self.plugin(interface, options.choices.get(interface), kind)
            data = suited(data, parts[interface])
        problem = Problem(data, parts, self.knowledge(data.names, required))
        alpha = options.alpha or problem.alpha
        return attrs.evolve(problem, alpha=alpha, depth=options.depth, seed=options.seed)


def suited(data: Data, plugin: Plugin) -> Data:
    """The data as the plugin accepts and needs them, or an error that says what they lack."""
    data = accepted(data, plugin)
    for label, option in ROW_LABELS.items():
        if label in plugin.needs and getattr(data, label, None) is None:
            what = f"the {plugin.kind} '{plugin.name}'"
            raise InputError(f"{what} needs the rows' {label}. Name their column with --{option}.")
    return complete_rows(data) if "complete" in plugin.needs and isinstance(data, Table) else data


def _refuse_misspelling(name: str, graph: Graph, columns: Collection[str]) -> None:
    # A latent is often named after its indicators, as STR is after STR1 and STR2.
    near = near_misses(name, columns, cutoff=0.8)
    if near and not any(a == name and b in near for a, _, b in graph.edges):
        raise InputError(
            f"'{name}' is not in the data. Did you mean '{near[0]}'? "
            f"If it is a latent, write it as ({name}).",
            graph.origin.lines.get((name,), ""),
        )


def requirements(graph: Graph) -> list[Statement]:
    """The graph's edges between measured variables, as knowledge."""
    statements = []
    for edge in graph.edges:
        where = graph.origin.lines.get((edge.a, edge.b), f"the graph's edge {edge}")
        if edge.a not in graph.latents and edge.b not in graph.latents:
            if edge.connector != "-->":
                raise InputError(f"a required edge must be directed, and {edge} is not.", where)
            statements.append(Statement("requiredirect", (edge.a, edge.b), where))
    return statements


def prefer_model(request: Request) -> None:
    """A data file often holds a graph. A model that is given beside it takes its place."""
    given = request.inputs
    if given.graph is not None and given.model is not None:
        if given.graph != given.model.graph:
            request.run.warn("There is both a model and a graph. The graph is ignored.")
        request.inputs = attrs.evolve(given, graph=None)


def graph_of(source: Source, beside: Request | None = None) -> Graph:
    """The graph of one input, read apart from the others."""
    request = beside.apart(source) if beside else Request((source,), {})
    if not request.inputs.has_graph:
        raise InputError("it holds no graph. Give a file that does.", *request.inputs.files)
    return request.graph()
