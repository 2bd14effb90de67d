"""The work that each command, plugin and odd shape is timed on."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.benchmarks.bench_independence import mixed
from tests.benchmarks.sweep import peers
from tests.benchmarks.sweep.inputs import (
    SEED,
    dag,
    discrete,
    facts,
    heavy_knowledge,
    hub,
    linear,
    misfitting,
    model,
    scale_free,
    survey,
    with_gaps,
)
from tetradic.interfaces import INTERFACES
from tetradic.registry import built_in, installed


@dataclass
class Job:
    command: str
    inputs: Callable
    """From the numbers of variables and rows to the command's inputs."""
    options: dict | Callable = field(default_factory=dict)
    peer: Callable = peers.one_pass
    variables: int = 50
    rows: int | None = 2000
    """The usual size. None if the job has no rows."""


def continuous(size, rows):
    return linear(size, rows)[:1]


def categories(size, rows):
    return discrete(size, rows)[:1]


def both(size, rows):
    return mixed(size, 3, rows, SEED)[:1]


def items(size, rows):
    return survey(size, rows)[:1]


def pure_items(size, rows):
    return survey(size, rows, impure=False)


def graph(size, _):
    return (dag(size),)


def two_graphs(size, _):
    return dag(size), dag(size)


def made(kind):
    return lambda size, _: (model(size, kind),)


def nothing(*_):
    return ()


def on_graphs(command, inputs=graph, options=(), peer=peers.one_pass, variables=200):
    return Job(command, inputs, options or {}, peer, variables, None)


def build(inputs, peer, variables=50, rows=2000, **options):
    level = {} if options.get("search") in ("boss", "ges") else {"alpha": 0.01}
    return Job("build", inputs, level | options, peer, variables, rows)


def along_an_edge(size, rows):
    cause, _, outcome = linear(size, rows)[1].edges[0]
    return {"cause": cause, "outcome": outcome}


COMMANDS = {
    "build": build(continuous, peers.pc),
    "build --bootstrap 20": build(continuous, peers.one_pass, bootstrap=20),
    "build --lags 2": build(continuous, peers.one_pass, 20, lags=2),
    "cequiv": on_graphs("cequiv", two_graphs),
    "check": Job("check", both),
    "check, with a graph": Job("check", linear),
    "cluster": Job("cluster", items, {}, peers.fofc, 30),
    "compare": on_graphs("compare", two_graphs),
    "describe": on_graphs("describe"),
    "dsep": on_graphs("dsep", graph, {"x": "x1", "y": "x2", "given": "x3"}, peers.dsep),
    "effect": Job("effect", linear, along_an_edge),
    "equivalent": on_graphs("equivalent"),
    "estimate": Job("estimate", linear),
    "export": on_graphs("export", graph, {"to": "sections"}),
    "makemodel": on_graphs("makemodel", graph, {"seed": SEED}),
    "mimbuild": Job("mimbuild", pure_items, variables=30),
    "monte": Job("monte", made("linear"), lambda _, rows: {"n": rows, "seed": SEED}),
    "monte, discrete": Job("monte", made("bayes"), lambda _, rows: {"n": rows, "seed": SEED}),
    "plugins": on_graphs("plugins", nothing),
    "purify": Job("purify", survey, variables=30),
    "regress": Job("regress", continuous, {"target": "x1"}, peers.least_squares),
    "reliability": Job(
        "reliability", nothing, lambda size, rows: {"variables": size, "n": rows}, variables=20
    ),
    "report": Job("report", continuous, {"outcome": "x1", "bootstrap": 20}, variables=15),
    "respecify": Job("respecify", misfitting, {"depth": 2}, variables=10),
    "tetrads": Job("tetrads", survey, {"show": "violated"}, variables=10),
    "update": on_graphs("update", made("bayes"), {"evidence": "x1=0"}, peers.posteriors, 50),
    "update, linear": on_graphs("update", made("linear"), {"evidence": "x1=0"}),
}

_SEARCH_PEERS = {
    "pc": peers.pc, "fci": peers.fci, "fci-heuristic": peers.fci,
    "boss": peers.flop, "ges": peers.ges, "boss-fci": peers.boss_fci,
}  # fmt: skip
_EXPORT_PEERS = {
    "csv": peers.pandas("to_csv"), "tsv": peers.pandas("to_csv"),
    "xlsx": peers.pandas("to_excel"), "parquet": peers.pandas("to_parquet"),
    "dta": peers.pandas("to_stata"), "gml": peers.gml, "json": peers.node_link,
}  # fmt: skip


def _search(plugin):
    chosen = {"search": plugin.name}
    if plugin.returns == "clusters":
        return Job("cluster", items, chosen, peers.fofc, 30)
    if plugin.returns == "models":
        return Job("respecify", misfitting, chosen | {"depth": 2}, variables=10)
    return build(continuous, _SEARCH_PEERS.get(plugin.name, peers.pc), **chosen)


def _test(plugin):
    chosen = {"test": plugin.name}
    if "latents" in plugin.accepts:
        return Job("mimbuild", pure_items, chosen, variables=20)
    if "graph" in plugin.accepts:
        return on_graphs("build", lambda size, _: (dag(size, 2),), chosen, variables=10)
    if "facts" in plugin.accepts:
        return on_graphs("build", lambda size, _: (facts(size),), chosen, variables=6)
    if "mixed" in plugin.accepts:
        return build(both, peers.mixed, **chosen)
    if "discrete" in plugin.accepts:
        return build(categories, peers.g2, **chosen)
    return build(continuous, peers.pc, **chosen)


def _score(plugin):
    chosen = {"search": "boss", "score": plugin.name}
    if "latents" in plugin.accepts:
        return Job("mimbuild", pure_items, chosen, variables=30)
    if "mixed" in plugin.accepts:
        return build(both, peers.one_pass, 20, **chosen)
    if "discrete" in plugin.accepts:
        return build(categories, peers.hill_climbing, 20, **chosen)
    return build(continuous, peers.flop, **chosen)


def _tetrad_test(plugin):
    graded = "discrete" in plugin.accepts
    return Job(
        "purify", lambda *size: survey(*size, graded=graded), {"test": plugin.name}, variables=20
    )


def _estimator(plugin):
    chosen = {"estimator": plugin.name}
    if "discrete" in plugin.accepts:
        return Job("estimate", discrete, chosen, peers.tables)
    peer = peers.semopy if plugin.name == "ml" else peers.one_pass
    return Job("estimate", pure_items, chosen, peer, 10)


def _exporter(plugin):
    chosen, peer = {"to": plugin.name}, _EXPORT_PEERS.get(plugin.name, peers.one_pass)
    if "continuous" in plugin.accepts:
        return Job("export", continuous, chosen, peer, 20)
    if "graph" not in plugin.accepts:
        return on_graphs("export", made("bayes"), chosen)
    if "study" in plugin.accepts:
        return on_graphs("export", graph, chosen, peers.layout, 20)
    if "specification" in plugin.accepts:
        return Job("export", linear, chosen, variables=20)
    return on_graphs("export", graph, chosen, peer)


_BY_KIND = {
    "search": _search, "test": _test, "score": _score, "tetrad-test": _tetrad_test,
    "estimator": _estimator, "exporter": _exporter,
}  # fmt: skip
PLUGINS = {
    f"{plugin.kind} {plugin.name}": _BY_KIND[plugin.kind](plugin)
    for interface in INTERFACES
    for plugin in installed().all(interface)
}
assert set(built_in().commands) <= set(COMMANDS), "a command has no job"


def _searches(shape, inputs, variables, rows, tests=peers.pc, scores=peers.flop):
    """A shape's job for each kind of search. Knowledge and gaps have fewer peers."""
    rivals = {"pc": tests, "fci": peers.fci if tests is peers.pc else peers.one_pass}
    rivals |= {"boss": scores, "ges": peers.ges if scores is peers.flop else scores}
    return {
        f"{shape}: {search}": build(inputs, peer, variables, rows, search=search)
        for search, peer in rivals.items()
    }


def _known(size, rows):
    return *continuous(size, rows), heavy_knowledge(size)


def _gappy_categories(size, rows):
    frame, graph = discrete(size, rows)
    return with_gaps(frame), graph


_BASE = {"tests": peers.one_pass, "scores": peers.one_pass}
SHAPES = {
    **_searches("hub", lambda *size: (hub(*size),), 22, 2000),
    **_searches("scale-free", lambda *size: (scale_free(*size),), 100, 2000),
    **_searches("degree 10", lambda *size: linear(*size, 10)[:1], 50, 2000),
    **_searches("wide", continuous, 500, 100),
    **_searches("long", continuous, 20, 10**6),
    **_searches("20 levels", lambda *size: discrete(*size, 20)[:1], 20, 20_000, peers.g2,
                peers.hill_climbing),
    **_searches("5% missing", lambda *size: (with_gaps(*continuous(*size)),), 50, 2000,
                peers.gaps, peers.one_pass),
    **_searches("heavy knowledge", _known, 500, 2000, **_BASE),
    "long: g2": build(categories, peers.g2, 20, 10**6),
    "long: check": Job("check", both, variables=20, rows=10**6),
    "5% missing: estimate": Job("estimate", _gappy_categories, variables=30, rows=5000),
    "result: build and print": Job("build", continuous, variables=5000, rows=500),
    **{
        f"result: {to}": Job("export", graph, {"to": to}, variables=5000, rows=None)
        for to in ("sections", "json", "dot", "svg")
    },
    "result: png around one": Job("export", graph, {"to": "png", "around": "x1"},
                                  variables=5000, rows=None),
}  # fmt: skip

JOBS = COMMANDS | PLUGINS | SHAPES
