"""What a plugin's author can add, and what the framework does for it."""

import json
from pathlib import Path

import attrs
import numpy as np
import polars as pl
import pytest

import tetradic
from tests.support.cli import run
from tetradic import (
    EffectEstimator,
    EffectSize,
    Graph,
    IndependenceTest,
    InputError,
    Knowledge,
    Reader,
    Registry,
    Result,
    Search,
    Table,
    hookimpl,
    option,
)  # fmt: skip
from tetradic.testing import conformance_checks
from tetradic_plugins.fisher_z import FisherZ
from tetradic_plugins.pc import PC

CHAIN = Graph(edges=["ab", "bc"], coefficients={("a", "b"): 1, ("b", "c"): 1})
MODEL = tetradic.makemodel(CHAIN, seed=0).model
FRAME = tetradic.monte(MODEL, n=600, seed=0).to_frame()
SEEN = []


def giving(graph, returns="dag", **traits):
    """A search that notes its problem and returns this graph."""

    def search(self, problem):
        SEEN.append(problem)
        return graph

    members = {"returns": returns, "uses": (), "run": search, "__doc__": "Fixed.", **traits}
    return attrs.frozen(type("Fixed", (Search,), members))()


@pytest.mark.parametrize(
    ("returns", "title"),
    [
        ("dag", "DAG (assuming no"),
        ("cyclic", "Cyclic graph (assuming no"),
        ("pattern", "Pattern (assuming no"),
        ("ancestral", "Ancestral graph (allowing"),
        ("poipg", "POIPG (allowing"),
    ],
)
@pytest.mark.parametrize("ending", [".g", ".json"])
def test_a_graph_keeps_its_class_coefficients_and_reasons(returns, title, ending, tmp_path):
    graph = CHAIN.with_reasons("skewed noise", ["ab"])
    result = tetradic.build(FRAME, search=giving(graph, returns))
    assert title in str(result)
    assert "a --> b 1 (by skewed noise)" in str(result)
    tetradic.write(result, saved := tmp_path / f"found{ending}")
    (printed := tmp_path / "printed.json").write_text(json.dumps(result.to_dict()))
    for path in (saved, printed):
        back = tetradic.read(path).graph
        assert (back, back.kind, back.coefficients) == (CHAIN, returns, CHAIN.coefficients)
        assert back.directed_by("b", "a") == "skewed noise"


@pytest.mark.parametrize("ending", [".adj", ".dagitty", ".tetrad"])
def test_an_ancestral_graph_never_reads_back_as_a_dag(ending, tmp_path):
    tetradic.write(CHAIN.with_kind("ancestral"), path := tmp_path / f"graph{ending}")
    assert tetradic.read(path).graph.kind == "ancestral"
    assert not tetradic.effect(path, cause="a", outcome="b").identified


def test_the_class_chooses_the_target():
    # The chain's pattern and POIPG have no arrowheads, so against those both edges are wrong.
    for returns, errors in (
        ("dag", 0),
        ("cyclic", 0),
        ("ancestral", 0),
        ("pattern", 2),
        ("poipg", 2),
    ):
        search = giving(CHAIN, returns)
        assert tetradic.compare(tetradic.build(FRAME, search=search), CHAIN).shd == errors
        assert tetradic.reliability(MODEL, search=search, runs=2).rows[0]["shd"] == errors


def test_what_directs_the_edges_of_a_pattern():
    true = Graph(edges=["ac", "bc", "cd", "ef", "gh"])
    result = tetradic.build(true, knowledge=Knowledge(forbidden=["fe"]))
    reasons = {"".join(e["edge"][::2]): e["directed_by"] for e in result.to_dict()["evidence"]}
    assert reasons == {
        "ac": "collider",
        "bc": "collider",
        "cd": "rule",
        "ef": "knowledge",
        "gh": None,
    }


@pytest.mark.parametrize(
    ("graph", "knowledge", "message"),
    [
        (CHAIN, Knowledge(forbidden=["ab"]), "has a --> b, against forbiddirect a b"),
        (CHAIN, Knowledge(tiers=["c", "b"]), "has b --> c, against tier 1 and tier 2"),
        (CHAIN, Knowledge(required=["ac"]), "lacks a --> c"),
        (Graph(edges=["ab", "ba"]), None, "cycle"),
        (Graph(edges=[("a", "---", "b")]), None, "no DAG has the edge a --- b"),
        (Graph(edges=["az"]), None, "'z', which the data lack"),
        ([("a", "b")], None, "gave a list"),
    ],
)
def test_a_faulty_graph_is_refused(graph, knowledge, message):
    with pytest.raises(InputError, match=f"the search 'fixed' is at fault.*{message}"):
        tetradic.build(FRAME, search=giving(graph), knowledge=knowledge)


def test_a_search_gets_its_groups_units_and_time():
    rows = np.arange(len(FRAME))
    frame = FRAME.with_columns(
        site=np.where(rows < 200, "north", "east"), who=rows // 6, day=rows % 6
    )
    search = giving(CHAIN, needs=("groups",), handles=("units", "time"))
    tetradic.build(frame, search=search, group="site", unit="who", time="day")
    data = SEEN[-1].data
    assert data.names == ("a", "b", "c")
    (east, later), (north, first) = data.samples()
    assert (east, north, later.n) == ("east", "north", 400)
    assert np.array_equal(first.values, FRAME.to_numpy()[:200])
    assert np.array_equal(later.units.codes, rows[200:] // 6)
    assert data.time.levels == tuple(range(6))

    tetradic.build(frame, search=search, group="site", unit="who", time="day", lags=2)
    data = SEEN[-1].data
    assert (data.lags["b_lag2"], data.lags["b"], data.lags.depth) == (("b", 2), ("b", 0), 2)
    assert np.array_equal(data.time.codes, np.tile([2, 3, 4, 5], 100))

    with pytest.raises(InputError, match="Name their column with --group"):
        tetradic.build(FRAME, search=search)
    with pytest.raises(InputError, match="'group' does not apply to adaptive"):
        tetradic.build(frame, group="site", drop=["who", "day"])


def test_a_plugin_that_needs_complete_rows_gets_only_those():
    frame = FRAME.with_columns(a=pl.when(pl.int_range(len(FRAME)) >= 50).then("a"))
    result = tetradic.build(frame, search=giving(CHAIN, needs=("complete",)))
    assert np.array_equal(SEEN[-1].data.values, FRAME.to_numpy()[50:])
    assert "Left out 50 of 600 rows" in result.warnings[0]


@attrs.frozen
class Noting(IndependenceTest):
    """Fisher's z, noting its options."""

    seed: int = option(0, "As the run's.")
    depth: int = option(9, "Named like an option of build.")
    conflicts: str = option("own", "Named like an option of PC.")

    def bind(self, data):
        SEEN.append(self)
        return FisherZ().bind(data)


def test_options_are_scoped_and_collisions_refused():
    def build(**options):
        return tetradic.build(FRAME, test="noting", registry=Registry(Noting), **options).settings

    assert build(seed=7)["seed"] == 7
    assert SEEN[-1] == Noting(seed=7)
    settings = build(depth=1, noting_depth=3, pc_conflicts="double-headed", noting_seed=5)
    assert SEEN[-1] == Noting(seed=5, depth=3)
    assert [settings[key] for key in ("depth", "noting_depth", "conflicts")] == [
        1,
        3,
        "double-headed",
    ]
    with pytest.raises(InputError, match=r"both the command and the test 'noting'.*--noting-depth"):
        build(depth=1)
    with pytest.raises(InputError, match="both the search 'pc' and the test 'noting'"):
        build(conflicts="mark")


@pytest.mark.parametrize(
    ("plugin", "failing"),
    [
        (giving(CHAIN, "tree"), "declares_known_traits"),
        (giving(CHAIN, needs=("luck",)), "declares_known_traits"),
        (Noting, "has_options_of_its_own"),
        (giving(Graph(edges=["ac", "ab"]), accepts=("continuous",)), "directs_a_chain"),
        (giving(Graph(edges=["ac", "bc", "cd"]), accepts=("continuous",)), "honours_knowledge"),
        (
            giving(None, run=lambda _, p: int(p.data.values.sum())),
            "answers_rightly_or_refuses_gaps",
        ),
    ],
)
def test_conformance_catches(plugin, failing):
    with pytest.raises(AssertionError):
        next(c for c in conformance_checks(plugin) if c.function.__name__ == failing)()


@attrs.frozen
class Npz(Reader):
    """Named arrays."""

    endings = (".npz",)
    scale: float = option(1.0, "What to multiply by.")

    def read(self, path):
        return pl.DataFrame(dict(np.load(path))) * self.scale


def test_a_reader_is_chosen_by_ending_or_by_name_and_takes_options(tmp_path):
    np.savez(path := tmp_path / "data.npz", **FRAME.to_dict())
    registry = Registry(Npz, PC, FisherZ, installed=False)
    assert tetradic.build(path, registry=registry).graph == tetradic.equivalent(CHAIN).graph
    checked = tetradic.check(
        path.rename(tmp_path / "data"), reader="npz", scale=2, registry=registry
    )
    assert np.array_equal(checked.product.data.values, 2 * FRAME.to_numpy())


@attrs.frozen
class Constant(EffectEstimator):
    """Notes what it is asked."""

    def estimate(self, data, question):
        SEEN.append((data.names, question.adjust))
        return EffectSize(1.0, 0.5, 1.5)


def test_an_effect_estimator_is_given_the_identified_question():
    asked = {"cause": "b", "outcome": "c", "estimator": "constant", "registry": Registry(Constant)}
    result = tetradic.effect(FRAME, Graph(edges=["ab", "ac", "bc"]), **asked)
    assert (result.effects[0].high, SEEN[-1]) == (1.5, (("b", "c", "a"), ("a",)))
    assert "linear regression" not in str(result)
    with pytest.raises(InputError, match="takes no other formula"):
        tetradic.effect(FRAME, Graph(edges=["ba", "ac", ("b", "<->", "c")]), **asked)


@attrs.frozen
class Square:
    """y = x², with x normal unless it is set."""

    x: float | None = None
    kind, graph = "square", Graph(edges=["xy"])

    def draw(self, rows, rng):
        x = rng.standard_normal(rows) if self.x is None else np.full(rows, self.x)
        return Table.continuous("xy", np.column_stack([x, x**2]))

    def intervened(self, values):
        return Square(float(values["x"]))

    def to_dict(self):
        return {"kind": self.kind}


def test_a_model_of_ones_own_is_sampled():
    assert isinstance(Square(), tetradic.Model)
    assert tetradic.monte(Square(), n=3, do="x=3").to_frame()["y"].to_list() == [9, 9, 9]
    search = giving(Graph(edges=["xy"]))
    assert tetradic.reliability(Square(), search=search, runs=2).rows[0]["shd"] == 0
    with pytest.raises(InputError, match="no square model"):
        tetradic.update(Square())


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Count(Result):
    count: int

    def __str__(self):
        return str(self.count)


@tetradic.command(tetradic.ReadOptions)
def count_cells(*inputs, extra: int = 0, **options):
    """Count the cells.

    Args:
        extra: How many more.
    """
    data = tetradic.Request(inputs, options).data()
    return Count(count=data.n * len(data.names) + extra)


class Provider:
    @hookimpl
    def tetradic_commands(self):
        return [count_cells]


def test_a_command_joins_the_command_line(monkeypatch, tmp_path):
    (registry := Registry()).register(Provider())
    monkeypatch.setattr("tetradic_cli.main.installed", lambda: registry)
    FRAME.write_csv(path := Path(tmp_path, "data.csv"))
    assert run("count-cells", path, "--drop", "a", "--extra", 1).stdout == "1201\n"
    assert "How many more." in run("count-cells", "--help").stdout
    with pytest.raises(InputError, match="already a command"):
        registry.register(
            type(
                "Other",
                (),
                {
                    "tetradic_commands": hookimpl(
                        lambda self: [tetradic.command()(tetradic.build.__wrapped__)]
                    )
                },
            )()
        )


def test_changing_a_results_settings_changes_no_later_call():
    found = tetradic.build(FRAME)
    found.settings["latents"] = True
    assert tetradic.compare(found, CHAIN).shd == 0
