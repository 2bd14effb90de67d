"""For every product and format: what reads back gives the same answers, or it is refused."""

import sys
import types

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tetradic
from tests.data.samples import contents, prepared
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Covariance, Exporter, Graph, InputError, Inputs, Knowledge, Reader, Table
from tetradic.registry import built_in
from tetradic.running import started

READABLE = {ending for reader in built_in().all(Reader) for ending in reader.endings}
READABLE |= {".csv", ".tsv", ".dat", ".tetrad"}
FORMATS = [
    (exporter, ending)
    for exporter in built_in().all(Exporter)
    for ending in [ending for ending in exporter.endings if ending in READABLE][:1]
]
NAMES = st.sampled_from(["abc", ["^a$", "b c", "é"], ["*", "=d", "x.1"], ["n", "Id2", "//e"]])
LEVELS = st.sampled_from(
    [
        *[(0, 1), (3, 1, 2), (0.5, 1.5), (False, True), tuple(range(7)), ("no", "yes")],
        *[("small", "medium", "large"), ("01", "1", "2"), ("1.1", "1.10"), ("//a", "=b", "NA")],
        *[("//a", "<5", "-"), ("9007199254740992", "9007199254740993")],
    ]
)
SEEDS = st.integers(0, 99)


@st.composite
def tables(draw):
    rng, names = np.random.default_rng(draw(SEEDS)), tuple(draw(NAMES))
    levels = (draw(LEVELS), None, draw(LEVELS))
    codes = np.array([rng.integers(-1, len(own), 150) for own in levels if own], np.int16)
    numbers = np.where(rng.random((150, 1)) < 0.3, np.nan, rng.normal(size=(150, 1)))
    weights = rng.integers(1, 4, 150).astype(float) if draw(st.booleans()) else None
    ordinal = frozenset(names[: draw(st.integers(0, 1))])
    return Inputs(Table(names, levels, numbers, codes, weights, ordinal))


def table_answers(content):
    table = prepared(content)
    cells = {name: [str(x).lower() for x in own] for name, own in contents(table).items()}
    cells[table.names[1]] = [f"{x:.12g}" for x in table.numbers[:, 0]]
    orders = [table.levels[table.names.index(name)] for name in table.ordinal]
    return cells, table.is_discrete.tolist(), orders, table.n


@st.composite
def covariances(draw):
    rows = np.random.default_rng(draw(SEEDS)).normal(size=(3, 9))
    return Inputs(Covariance(draw(NAMES), np.cov(rows), draw(st.integers(9, 10**6))))


def covariance_answers(content):
    data = prepared(content)
    return data.names, data.n, data.matrix.round(12).tolist()


@st.composite
def graphs(draw):
    a, b, c = draw(NAMES)
    marks = draw(st.sampled_from([("-->", "-->"), ("---", "---"), ("o->", "<->"), ("-->", "<->")]))
    graph = Graph([a, b, c], [(a, marks[0], b), (b, marks[1], c)])
    return Inputs(graph=graph.evolve(finished=draw(st.booleans())))


def graph_answers(content):
    graph = content.main_graph()
    edges = {(x, mark, y) if mark[0] + mark[2] not in ("--", "<>") else (*sorted([x, y]), mark)
             for x, mark, y in graph.edges}  # fmt: skip
    return edges, set(graph.measured), graph.finished


def models(kind):
    return st.builds(
        lambda seed, names: (
            tetradic.makemodel(Graph(edges=[names[:2], names[1:]]), kind=kind, seed=seed).product
        ),
        SEEDS,
        NAMES.map(tuple),
    )


def model_answers(content):
    posteriors = tetradic.update(content, evidence={content.model.names[2]: 1}).posteriors
    return {name: {k: round(p, 9) for k, p in own.items()} for name, own in posteriors.items()}


def knowledge():
    return (
        NAMES.map(tuple)
        .filter(lambda names: "*" not in names)
        .map(lambda x: Inputs(knowledge=Knowledge([x[:1], x[1:]], required=[x[1:]])))
    )


def knowledge_answers(content):
    names = sorted({name for line in content.knowledge.statements for name in line.names})
    known = content.knowledge.resolve(names)
    return names, known.forbidden.tolist(), known.required.tolist()


ITEMS = Covariance("pqrst", np.cov(np.random.default_rng(0).normal(size=(5, 50))) + 1, 200)
SYNTAX = st.sampled_from(
    [
        *["F =~ p + q + r + s", "F =~ p + k*q + k*r + 0.2*s", "F =~ p + 1*q + r + s"],
        *["F =~ p + q + r + s\np ~~ 0.5*p", "p ~ q + r\ns ~ p", "p ~ a*q\nr ~ a*p"],
    ]
)


def specification_answers(content):
    result = tetradic.estimate(ITEMS, content)
    return round(result.fit["chi2"], 4), result.fit["df"]


PRODUCTS = {
    "table": ("mixed", tables(), table_answers),
    "covariance": ("covariance", covariances(), covariance_answers),
    "graph": ("graph", graphs(), graph_answers),
    "linear": ("linear", models("linear"), model_answers),
    "bayes": ("bayes", models("bayes"), model_answers),
    "knowledge": ("knowledge", knowledge(), knowledge_answers),
    "specification": ("specification", SYNTAX, specification_answers),
}
PAIRS = [
    pytest.param(product, exporter, ending, id=f"{product}{ending}")
    for product, (kind, _, _) in PRODUCTS.items()
    for exporter, ending in FORMATS
    # A drawing of a model, and its syntax without values, are meant as views of it.
    if kind in exporter.accepts and (kind == "graph" or ending != ".dot")
    if (kind not in ("linear", "bayes") or ending != ".lav")
]


@pytest.mark.parametrize(("product", "exporter", "ending"), PAIRS)
@settings(
    max_examples=20,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_a_save_is_whole_or_refused(tmp_path, save, product, exporter, ending, data):
    _, strategy, answers = PRODUCTS[product]
    content, path = data.draw(strategy), tmp_path / f"saved{ending}"
    if isinstance(content, str):
        content = tetradic.read(save(content, "model.lav"))
    path.unlink(missing_ok=True)
    with started() as saving:
        try:
            tetradic.write(content, path, exporter.name)
        except InputError as refusal:
            assert "ave as ." in str(refusal)
            assert ending not in (".dat", ".parquet") and not path.exists()
            return
    back = tetradic.read(path)
    if any("--discrete" in warning for warning in saving.warnings):
        back = prepared(back, discrete=content.data.names[::2])
    assert answers(back) == answers(content)


def test_export_keeps_fixed_values_and_equalities_or_refuses(tmp_path, save):
    model = save("F =~ p + k*q + k*r + 0.2*s", "model.lav")
    tetradic.write(ITEMS, data := tmp_path / "items.dat")
    run("export", data, model, "-o", both := tmp_path / "both.dat")
    assert run_json("estimate", both)["fit"] == run_json("estimate", data, model)["fit"]
    assert run_json("estimate", both)["fit"]["df"] == 4
    assert run_json("estimate", both, save("F =~ p + q + r + s", "free.lav"))["fit"]["df"] == 2
    refused = run("export", model, "-o", tmp_path / "a.dagitty", code=2)
    assert "fixed values, equalities. Save as .lav" in refused.stderr


def test_export_keeps_priors_or_refuses(tmp_path, save):
    more = save('/priors\n"a b" ~ c flat 0 inf\nvariances normal 1 0.1 0.5 2', "more.dat")
    for source in (EXAMPLES / "lead-errors.dat", more):
        run("export", EXAMPLES / "lead.dat", source, "-o", saved := tmp_path / "saved.dat")
        before, after = (tetradic.read(path).priors for path in (source, saved))
        assert [line[:2] for line in after] == [line[:2] for line in before]
    refused = run("export", EXAMPLES / "lead-errors.dat", "-o", tmp_path / "a.json", code=2)
    assert "cannot hold priors" in refused.stderr


def test_an_unfinished_search_stays_so_and_gives_no_effect(tmp_path):
    data = EXAMPLES / "build.dat"
    run("build", data, "--time-limit", 0, "-o", saved := tmp_path / "u.g")
    assert not tetradic.read(saved).graph.finished
    refused = run("effect", data, saved, "--cause", "x1", "--outcome", "x6", code=2)
    assert "stopped early" in refused.stderr
    assert "stopped early" in run("estimate", data, saved, code=2).stderr


def test_an_old_pyreadstat_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", types.ModuleType("pyreadstat"))
    with pytest.raises(InputError, match=r"pyreadstat 1\.3\.4 or later"):
        tetradic.write(ITEMS, tmp_path / "a.sav")
