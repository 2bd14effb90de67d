"""Each job, read back under its program's rules, is the model that we fit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetradic
from tests.linear import programs
from tests.linear.generated import by_place, generated, place
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Covariance, Graph, InputError
from tetradic_plugins.statwriter.lavaan_syntax import parse

PROGRAMS = ["eqs", "lisrel", "calis"]
TW = tetradic.read(EXAMPLES / "tw.dat").data
ALIENATION = EXAMPLES / "alienation.dat"


def assert_reads_back(program, covariance, model):
    text = tetradic.export(covariance, model, to=program).text
    job, changed = getattr(programs, program)(text), programs.originals(text)
    ours = tetradic.estimate(covariance, model)
    free = {key: row for key, row in by_place(ours).items() if not row.fixed}
    theirs = {
        place(changed.get(b, b), "~" if kind == "-->" else kind, changed.get(a, a)): name
        for (a, b, kind), name in job.free_places().items()
    }
    assert theirs.keys() == free.keys()
    names = [changed.get(job.labels[v], job.labels[v]) for v in job.measured]
    assert len(names) * (len(names) + 1) / 2 - len(job.free) == ours.fit["df"]
    assert job.n == covariance.n
    assert job.matrix == pytest.approx(covariance.select(names).matrix, rel=1e-12)
    order = [ours.residuals["names"].index(name) for name in names]
    implied = job.implied({name: free[key].estimate for key, name in theirs.items()})
    expected = job.matrix - ours.residuals["covariances"][np.ix_(order, order)]
    assert implied == pytest.approx(expected, rel=1e-8, abs=1e-9)


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("seed", range(20))
def test_generated_models(program, seed):
    text, covariance = generated(seed)
    assert_reads_back(program, covariance, parse(text))


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(
    "edges",
    [
        [],
        [("en", "cv"), ("po", "cv"), ("fi", "cv")],
        [("en", "fi"), ("en", "po"), ("po", "cv"), ("T", "fi"), ("T", "cv")],
        [("en", "---", "po"), ("po", "---", "cv"), ("fi", "---", "cv")],
    ],
)
def test_graphs(program, edges):
    assert_reads_back(program, TW, Graph(TW.names, edges))


@pytest.mark.parametrize("program", PROGRAMS)
def test_negative_fixed_values_and_a_long_equality(program):
    names = [f"indicator{i}" for i in range(24)]
    covariance = Covariance(names, 0.5 + np.eye(24), 500)
    text = f"F =~ {names[0]} + -0.25*{names[1]} + " + " + ".join(f"a*{n}" for n in names[2:])
    assert_reads_back(program, covariance, parse(f"{text}\n{names[1]} ~ -0.5*{names[0]}"))


TRAPS = [
    *("V2", "F1", "E1", "D5", "b1", "v5", "C", "to", "Intercept", "F_L", "DA", "x", "X", "9", "é"),
    *("satisfaction_1", "satisfaction_2", "satisfactory", "a" * 100, "a" * 101, "_type_"),
    *("*/ run; %put x; /*", "x;\n/END", "q\nOU", "a C", "'", "&x", "收入", "教育"),
]


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(TRAPS) | st.text(min_size=1, max_size=12).filter(lambda t: ".." not in t),
        min_size=7,
        max_size=7,
        unique=True,
    )
)
def test_no_name_collides_or_breaks_out(names):
    latent, *measured = names
    covariance = Covariance(measured, tetradic.read(ALIENATION).data.matrix, 932)
    edges = [(latent, name) for name in measured[:4]]
    edges += [(measured[0], "<->", measured[2]), (measured[4], latent), (measured[4], measured[5])]
    for program in PROGRAMS:
        assert_reads_back(program, covariance, Graph(names, edges, [latent]))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("ending", [".lav", ".R"])
def test_lavaan_files_read_back(tmp_path, seed, ending):
    text, covariance = generated(seed)
    path = tmp_path / f"model{ending}"
    path.write_bytes(tetradic.export(covariance, parse(text), output=path).document)
    again = tetradic.estimate(covariance, path if ending == ".lav" else parse(path.read_text()))
    assert again.fit == pytest.approx(tetradic.estimate(covariance, parse(text)).fit)


@pytest.mark.parametrize("latent", [False, True])
def test_lavaan_text_grows_with_the_model_and_not_with_its_pairs(latent):
    edges = [(f"x{i}", f"y{i}{item}") for i in range(300) for item in "abc"]
    graph = Graph((), edges, dict(edges) if latent else ())
    text = tetradic.export(graph, to="lav").text
    assert text.count("\n") < 3 * len(graph.nodes)
    assert parse(text).graph == graph


def test_the_command_line_picks_the_format_by_name_or_ending(tmp_path):
    printed = run("export", ALIENATION, "--to", "eqs").stdout
    assert "V4=powerl67;" in printed and "! powerl67 = [powerless67]" in printed
    assert run("export", ALIENATION, "-o", tmp_path / "job.eqs").stdout == ""
    assert (tmp_path / "job.eqs").read_text() == printed
    assert run_json("export", ALIENATION, "--to", "eqs")["text"] == printed
    assert "--to" in run("export", ALIENATION, code=2).stderr
    assert "lisrel" in run("export", ALIENATION, "--to", "lisrl", code=2).stderr


def test_raw_data_are_written_as_their_covariances():
    rows = np.random.default_rng(0).normal(size=(50, 3))
    table = tetradic.Table.continuous(["a", "b", "unused"], rows)
    job = programs.lisrel(tetradic.export(table, Graph((), [("a", "b")]), to="lisrel").text)
    assert job.n == 50 and job.matrix == pytest.approx(np.cov(rows[:, :2].T))


@pytest.mark.parametrize("program", [*PROGRAMS, "lavaan"])
def test_a_job_needs_data_and_a_model(program):
    with pytest.raises(InputError, match="covariance matrix"):
        tetradic.export(Graph((), [("a", "b")]), to=program)
    with pytest.raises(InputError, match="graph"):
        tetradic.export(TW, to=program)


def test_an_unidentified_job_gets_a_warning():
    result = tetradic.export(TW, Graph((), [("en", "po"), ("en", "<->", "po")]), to="eqs")
    assert "not identified" in result.warnings[0] and "po ~ en" in result.warnings[0]
