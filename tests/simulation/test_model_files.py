"""The manual's model files and BIF: what they mean, what is refused, and that nothing is lost."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tetradic
from tests.support.cli import run
from tests.support.paths import real
from tetradic import Graph, InputError
from tetradic.models.bayes import BayesNetwork
from tetradic.models.linear import LinearModel, Normal, Uniform

LINEAR = """/graph
x1 x2 1.1038
x2 y 0.6079
x3 y 0.5519

/linearmodel
Variable Dist. Type Parameters
x1
Uniform 0.0000 1.0000
x2 Normal 0.0000 4.0000
y Uniform -5.0000 5.0000
x3 Normal 0.0000 1.0000
"""

# The manual's Fig. 12.4, less its misprinted rows for y.
BAYES = """/BAYESNETWORK
Number of Values of
Variable Categories
Categories
x1 2 0 1
x2
3 2 0 4
y 2 0 1
The
Probability Distribution
----------------------------
x1 Parents:
p(x1=0)= 0.2729 p(x1=1)= 0.7271
----------------------------
x2 Parents: x1
when x1=0
p(x2=2)= 0.0741 p(x2=0)= 0.2930
p(x2=4)= 0.6329
when x1=1
p(x2=2)= 0.3413 p(x2=0)= 0.2503 p(x2=4)=
0.4084
----------------------------
y Parents: x2
when x2=0
p(y=0)= 0.0390 p(y=1)= 0.9609
when x2=2
p(y=0)= 0.1692 p(y=1)= 0.8308
when x2=4
p(y=1)= 0.0381 p(y=0)= 0.9619
"""

BIF = """network "a net" { property "made by hand" ; }
/* two
   lines */
variable rain { type discrete [ 2 ] { yes, no }; property position = (1, 2) ; }
variable wet { type discrete[3] {very wet, <5, 12+}; }  // spaces and signs
probability ( rain ) { table 0.2, 0.8; }
probability ( wet | rain ) {
  (no) 0.1, 0.2, 0.7;
  (yes) 0.5, 0.3, 0.2;
}
"""


@pytest.fixture
def model_in(tmp_path):
    def read(text, name="model.txt"):
        (tmp_path / name).write_text(text)
        return tetradic.read(tmp_path / name).model

    return read


def test_linear_file_of_the_manual(model_in):
    model = model_in(LINEAR)
    assert model.graph.coefficients["x2", "y"] == 0.6079
    assert model.errors == (Uniform(0, 1), Normal(0, 4), Uniform(-5, 5), Normal(0, 1))
    assert model.mean[:2] == pytest.approx([0.5, 0.5 * 1.1038])
    assert model.covariance[1, 1] == pytest.approx(1.1038**2 / 12 + 4)


def test_coefficients_may_wrap_onto_their_own_line(model_in):
    wrapped = LINEAR.replace("x2 1.1038", "x2\n1.1038")
    assert model_in(wrapped).to_dict() == model_in(LINEAR).to_dict()


def test_network_file_of_the_manual(model_in):
    model = model_in(BAYES)
    assert model.levels == ((0, 1), (2, 0, 4), (0, 1))
    assert model.tables[1][1].tolist() == [0.3413, 0.2503, 0.4084]
    assert model.tables[2][:, 0] == pytest.approx([0.1692, 0.0390 / 0.9999, 0.9619])
    assert model.tables[2].sum(axis=1) == pytest.approx(1, abs=1e-15)


def test_network_reads_with_a_line_break_after_every_word(model_in):
    assert model_in("\n".join(BAYES.split())).to_dict() == model_in(BAYES).to_dict()


def test_capitals_mark_latents_in_a_network_file(model_in):
    assert model_in(BAYES.replace("x1", "T")).graph.latents == ("T",)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (BAYES, "when x2=2", "when x2=1", "line 26: '1' is not a declared value of x2"),
        (BAYES, "p(y=1)= 0.8308", "p(y=1)= 0.8", "line 27: .* sum to 0.9692"),
        (BAYES, "when x2=2\np(y=0)= 0.1692 p(y=1)= 0.8308\n", "", "line 23: .*no row for x2=2"),
        (BAYES, "when x2=2", "when x2=0", "line 27: 'y' already has this row"),
        (BAYES, "p(y=1)= 0.8308", "p(y=7)= 0.8308", "line 27: '7' is not a declared value"),
        (BAYES, " p(y=1)= 0.8308", "", "line 27: 'y' needs 2 probabilities"),
        (BAYES, "0.1692 p(y=1)= 0.8308", "-0.2 p(y=1)= 1.2", "line 27: .*between 0 and 1"),
        (BAYES, "0.1692", "nan", "line 27: expected a number"),
        (BAYES, "y Parents: x2", "y Parents: x22", "line 23: .*Did you mean 'x2'"),
        (BAYES, "x1 2 0 1", "x1 2 0 1 2", "line 5: 'x1' is said to have 2"),
        (BAYES, "3 2 0 4", "4 2 0 4", "line 6: 'x2' is said to have 4"),
        (BAYES, "y 2 0 1", "y 2 0 1\nz 2 0 1", "line 9: 'z' has no table"),
        (BAYES, "/BAYES", "/graph\nx1 y\n/BAYES", "disagree about"),
        (LINEAR, "0.0000 4.0000", "0.0000 -4", "line 10: .*negative variance"),
        (LINEAR, "-5.0000 5.0000", "5 -5", "line 11: .*lower bound first"),
        (LINEAR, "x2 Normal", "x2 Normall", "line 10: .*Did you mean 'Normal'"),
        (LINEAR, "x3 Normal 0.0000 1.0000", "", "line 6: no error is given for x3"),
        (LINEAR, "x3 Normal 0.0000 1.0000", "x3 Normal 0", "line 12: 'x3' needs"),
        (LINEAR, "x2 y 0.6079", "x2 y", "line 3: x2 --> y has no coefficient"),
        (BIF, "0.3, 0.2;", "0.3, 0.3;", "line 9: .* sum to 1.1"),
        (BIF, "  (yes) 0.5, 0.3, 0.2;\n", "", "line 7: 'wet' has no row for rain=yes"),
        (BIF, "(no)", "(maybe)", "line 8: 'maybe' is not a declared value"),
        (BIF, "0.2;\n}", "0.2;", "line 9: the file ends inside a block"),
        (BIF, "( rain ) { table 0.2, 0.8;", "( rain | wet ) { default 0.2, 0.8;", "cycle"),
    ],
)
def test_a_fault_names_its_line(model_in, text, old, new, message):
    assert old in text
    with pytest.raises(InputError, match=message):
        model_in(text.replace(old, new), "model.bif" if text is BIF else "model.txt")


@pytest.mark.parametrize("text", [LINEAR, BAYES, BIF])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(model_in, text):
    refused = 0
    for at in range(0, len(text), 3):
        for damaged in (text[:at], text[:at] + text[at + 2 :]):
            try:
                model_in(damaged, "model.bif" if text is BIF else "model.lm")
            except InputError:
                refused += 1
    assert refused > len(text) / 3


def test_bif_dialects_agree(model_in):
    expected = model_in(BIF, "a.bif")
    assert expected.levels[1] == ("very wet", "<5", "12+")
    assert expected.tables[1].tolist() == [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]]
    rows = "(no) 0.1, 0.2, 0.7;\n  (yes) 0.5, 0.3, 0.2;"
    for text in (
        BIF.replace(rows, "table 0.5 0.1 0.3 0.2 0.2 0.7;").replace("wet | rain", '"wet" "rain"'),
        BIF.replace(rows, "default 0.1, 0.2, 0.7; (yes) 0.5, 0.3, 0.2;"),
    ):
        assert model_in(text, "b.bif").to_dict() == expected.to_dict()


def test_bif_agrees_with_pyagrum_in_both_directions(tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    graph = Graph(edges=[("a", "c"), ("b", "c"), ("T", "a")], latents=["T"])
    ours = tetradic.makemodel(graph, categories=["3", "b=4"], seed=1).model
    tetradic.write(ours, tmp_path / "ours.bif")
    theirs = pyagrum.loadBN(str(tmp_path / "ours.bif"))
    c = ours.names.index("c")
    assert theirs.cpt("c")[{"a": 2, "b": 1}] == pytest.approx(ours.tables[c][2, 1], abs=1e-6)
    pyagrum.saveBN(theirs, str(tmp_path / "theirs.bif"))
    back = tetradic.read(tmp_path / "theirs.bif").model
    row = tuple({"a": 2, "b": 1}[back.names[u]] for u in back.parents[back.names.index("c")])
    assert back.tables[back.names.index("c")][row] == pytest.approx(ours.tables[c][2, 1], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "nodes", "edges"), [("alarm", 37, 46), ("andes", 223, 338), ("pigs", 441, 592)]
)
def test_published_networks_convert_without_loss(tmp_path, name, nodes, edges):
    network = tetradic.read(real(f"{name}.bif")).model
    assert (len(network.names), len(network.graph.edges)) == (nodes, edges)
    run("makemodel", real(f"{name}.bif"), "-o", tmp_path / "copy.bn")
    assert tetradic.read(tmp_path / "copy.bn").model.to_dict() == network.to_dict()


WORDS = st.sampled_from(
    ["p", "when", "Parents", "The", "table", "Variable", "1", "1.0", "---", "<->", "T", "x"]
) | st.text('ab T"\\\n(){}[]=:;,|#/*é', min_size=1, max_size=4)
NUMBERS = st.floats(-1e100, 1e100)


@settings(max_examples=150)
@given(
    names=st.lists(WORDS, min_size=3, max_size=3, unique=True),
    levels=st.lists(WORDS, min_size=1, max_size=3, unique=True)
    | st.lists(st.integers(-3, 3) | NUMBERS, min_size=1, max_size=3, unique=True),
    hidden=st.integers(0, 1),
    ending=st.sampled_from([".bn", ".bif"]),
)
@example(names=["p", "(", ")"], levels=[0], hidden=1, ending=".bn")
def test_any_network_reads_back_exactly(tmp_path_factory, names, levels, hidden, ending):
    rng, size = np.random.default_rng(0), len(levels)
    tables = tuple(rng.dirichlet([1] * size, (size,) * parents) for parents in range(3))
    network = BayesNetwork(
        tuple(names), (tuple(levels),) * 3, ((), (0,), (1, 0)), tables, tuple(names[:hidden])
    )
    tetradic.write(network, path := tmp_path_factory.getbasetemp() / f"model{ending}")
    assert tetradic.read(path).model.to_dict() == network.to_dict()


@given(
    names=st.lists(WORDS, min_size=3, max_size=3, unique=True),
    values=st.lists(NUMBERS, min_size=5, max_size=5),
    hidden=st.integers(0, 1),
)
def test_any_linear_model_reads_back_exactly(tmp_path_factory, names, values, hidden):
    a, b, c = names
    graph = Graph(names, [(a, b), (b, "<->", c)], names[:hidden], {(a, b): values[0]})
    errors = Uniform(*sorted(values[1:3])), Normal(values[3], abs(values[4])), Normal()
    model = LinearModel(graph, errors, {(b, c): values[1]})
    tetradic.write(model, path := tmp_path_factory.getbasetemp() / "model.lm")
    assert tetradic.read(path).model.to_dict() == model.to_dict()
