"""Reliability studies: the grid, the figures, and the manual's conclusions."""

import attrs
import numpy as np
import pytest

import tetradic
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError, Knowledge, Registry, Search, option
from tetradic.models.linear import LinearModel

CHAIN = LinearModel.from_matrices("abc", np.diag([0.8, 0.8], 1), np.eye(3))


@attrs.frozen
class FirstPairs(Search):
    """Joins the first variable to some of the others."""

    uses = ()
    others: int = option(1, "How many.")

    def run(self, problem):
        first, *rest = problem.names
        return Graph(problem.names, [(first, "---", name) for name in rest[: self.others]])


def test_any_plugin_over_a_grid_of_its_own_option():
    options = {"search": "first-pairs", "registry": Registry(FirstPairs), "runs": 2}
    rows = tetradic.reliability(CHAIN, n=[10, 20], vary="others=0:2", **options).rows
    keys = "others", "n", "runs", "shd", "edge_omission", "edge_commission"
    assert [tuple(row[key] for key in keys) for row in rows] == [
        (0, 10, 2, 2, 1, 0),
        (0, 20, 2, 2, 1, 0),
        (2, 10, 2, 2, 0.5, 1),
        (2, 20, 2, 2, 0.5, 1),
    ]


def test_false_edges_come_at_the_significance_level_with_its_standard_error():
    apart = LinearModel.from_matrices("ab", np.zeros((2, 2)), np.eye(2))
    for row in tetradic.reliability(apart, n=100, alpha=[0.05, 0.3], runs=500).rows:
        error = np.sqrt(row["alpha"] * (1 - row["alpha"]) / 500)
        assert row["edge_commission"] == pytest.approx(row["alpha"], abs=3 * error)
        assert row["edge_commission_se"] == pytest.approx(error, rel=0.25)


@pytest.mark.study
def test_the_manuals_study_reaches_its_conclusions(tmp_path):
    sizes = [100, 200, 500, 1000, 2000, 5000]
    result = run_json(
        "reliability", "--variables", 50, "--degree", "2,3,4,5", "--n", ",".join(map(str, sizes)),
        "--low", 0.1, "--high", 0.9, "--alpha", 0.05, "-o", tmp_path / "study.svg",
    )  # fmt: skip
    omitted, added, arrows_omitted, arrows_added = (
        np.reshape([row[key] for row in result["rows"]], (4, 6))
        for key in ("edge_omission", "edge_commission", "arrow_omission", "arrow_commission")
    )
    for rate in (omitted, arrows_omitted):  # most of the fall comes by 1,000 cases
        assert (rate[:, 0] - rate[:, 3] > 2 * (rate[:, 3] - rate[:, 5])).all()
    assert (np.diff(omitted, axis=0) > 0).all()
    assert omitted[3, 0] > 0.5 and omitted[0, 5] < 0.05 and omitted[3, 5] > 0.1
    assert (arrows_added > 3 * added).all()
    assert "degree 5" in (tmp_path / "study.svg").read_text()


def test_searches_share_samples_and_take_only_their_own_settings():
    options = {"variables": 8, "n": 300, "runs": 3}
    rows = tetradic.reliability(search=["pc", "ges"], alpha=[0.01, 0.1], **options).rows
    assert [(row["search"], row["alpha"]) for row in rows] == [
        ("pc", 0.01),
        ("pc", 0.1),
        ("ges", None),
    ]
    (alone,) = tetradic.reliability(alpha=0.1, **options).rows
    assert alone.items() <= rows[1].items()


def test_latents_call_for_a_poipg():
    edges = {("a", "b"): 1, ("T", "b"): 1, ("T", "c"): 1, ("d", "c"): 1}
    result = tetradic.reliability(Graph((), edges, ["T"], edges), n=5000, alpha=1e-4, runs=5)
    assert (result.settings["search"], result.rows[0]["shd"]) == ("fci", 0)


def test_knowledge_is_used_by_the_search_and_the_truth():
    (row,) = tetradic.reliability(CHAIN, Knowledge(tiers=["a", "b"]), alpha=1e-4).rows
    assert (row["shd"], row["arrow_recall"]) == (0, 1)


def test_bayes_networks_get_a_discrete_test_and_survive_constant_columns():
    result = tetradic.reliability(
        EXAMPLES / "makemod.g", categories=3, n=[4, 20_000], runs=20, search="pc"
    )
    assert (result.settings["test"], result.warnings) == ("g2", ())
    assert result.rows[0]["edge_omission"] > 0.5 > 0.1 > result.rows[1]["edge_omission"]


def test_a_search_for_clusters_gets_the_errors_of_a_measurement_model():
    edges = {("A", "B"): 0.5} | {(f, f"{f.lower()}{i}"): 1.0 for f in "AB" for i in range(4)}
    result = tetradic.reliability(Graph((), edges, "AB", edges), search="fofc", n=3000, runs=5)
    assert result.rows[0]["latent_omission"] < 0.25
    assert "Indicator commission" in str(result)


def test_the_table_can_be_saved(tmp_path):
    text = run("reliability", "--variables", 5, "--n", "50,100", "-o", tmp_path / "t.csv").stdout
    assert "Edge omission" in text and "±" in text
    header, first, _ = (tmp_path / "t.csv").read_text().splitlines()
    assert header.startswith("n,runs,shd,shd_se") and first.startswith("50,10,")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 2}, "from 4 to"),
        ({"n": 10**12}, "from 4 to"),
        ({"runs": 10**9}, "fewer runs"),
        ({"search": "pcc"}, "Did you mean 'pc'"),
        ({"search": "ges", "alpha": 0.1}, "'alpha' does not apply"),
        ({"search": "pc", "vary": "penalty=1:2"}, "'penalty' does not apply"),
        ({"vary": "alpha=0.1:0.2"}, "--alpha"),
        ({"search": "ges", "vary": "penalty=1:x"}, "must be a number"),
        ({"search": "fofc"}, "no latents to measure"),
        ({"degree": [1, 9]}, "at most 4"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tetradic.reliability(variables=5, **options)
