"""The report: its findings on known models, and the page in a browser."""

import html
import re
import shlex
import threading

import numpy as np
import polars as pl
import pytest

import tetradic
from tests.pictures.browser import CHROMIUM, browser
from tests.pictures.graphs import MARKUP
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import discrete_data, linear_data, names
from tetradic import InputError

SCRIPT = "</script><img src=x onerror=alert(1)>"
SHELL = "a,b $(id) 'c' {{7*7}}"


def section(report, name):
    """The words of one section of the page."""
    body = re.search(rf'<section id="{name}">(.*?)</section>', report.document.decode(), re.S)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def verdict(report, topic):
    return next(row for row in report.summary if row["topic"] == topic)


def collider(columns=("a", "b", "c", "d"), rows=2000):
    """a --> c <-- b and c --> d, with coefficients 1, 1 and 0.5."""
    a, b, c, d = np.random.default_rng(1).standard_normal((4, rows))
    c = c + a + b
    return pl.DataFrame(dict(zip(columns, (a, b, c, d + 0.5 * c), strict=True)))


def test_a_known_model():
    report = tetradic.report(collider(), outcome="d", bootstrap=20, alpha=0.01)
    assert report.graph == tetradic.Graph([], ["ac", "bc", "cd"])
    assert [verdict(report, topic)["tone"] for topic in ("Fit", "Stability")] == ["good", "good"]
    assert "found causal: c → d (" in verdict(report, "Latents")["text"]
    estimates = dict(re.findall(r"(\w → \w) ([\d.]+) [\d.]+ [\d.]+", section(report, "estimates")))
    assert {edge: float(value) for edge, value in estimates.items()} == pytest.approx(
        {"a → c": 1, "b → c": 1, "c → d": 0.5}, abs=0.06
    )
    effects = re.findall(r"\[([\d.]+), ([\d.]+)\]", section(report, "effects"))
    assert len(effects) == 4  # a, b and c without latents; only c with them
    assert all(float(low) < 0.5 < float(high) for low, high in effects)
    assert section(report, "effects").count("not identified") == 2
    assert report.command.startswith("tetradic report DATA --outcome d ")


def test_a_stable_graph_that_fits_badly_is_called_out():
    # The knowledge rules out a true edge, as it does in every resample.
    knowledge = tetradic.Knowledge(forbidden=[("c", "d"), ("d", "c")])
    report = tetradic.report(collider(), knowledge=knowledge, bootstrap=10, alpha=0.01)
    assert verdict(report, "Stability")["tone"] == "good"
    assert verdict(report, "Fit")["tone"] == "bad"
    assert re.search(r"does not fit .* (c, d|d, c) ", section(report, "fit"))
    assert "Forbidden edges: c → d, d → c." in section(report, "data")


def test_coefficients_that_depend_on_a_choice_are_marked():
    words = section(tetradic.report(EXAMPLES / "build.dat", bootstrap=0), "estimates")
    marked = {frozenset(pair) for pair in re.findall(r"(x\d) → (x\d) †", words)}
    assert marked == {frozenset(("x1", "x2")), frozenset(("x1", "x3"))}


def test_the_command_repeats_the_page_exactly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    collider((MARKUP, SCRIPT, "c", SHELL)).with_columns(pl.col("c").alias("x, y")).write_csv(
        "-a b.csv"
    )
    options = ["--outcome", SHELL, "--drop", '"x, y"', "--alpha", "0.01,0.2", "--title", MARKUP]
    options += ["--bootstrap", 5, "--seed", 3, "--conflicts", "double-headed", "-o", "first.html"]
    command = run_json("report", "./-a b.csv", *options)["command"]
    page = (tmp_path / "first.html").read_bytes()
    (tmp_path / "first.html").unlink()
    run(*shlex.split(command)[1:], "--jobs", 1)
    assert (tmp_path / "first.html").read_bytes() == page


@pytest.mark.parametrize(
    ("options", "searches"),
    [
        ({}, "adaptive .* boss-fci nonlinear"),
        ({"alpha": 0.05}, "pc .* fci"),
        ({"latents": True}, "boss-fci nonlinear .* adaptive none"),
        ({"heuristic": True, "test": "rank"}, "fci-heuristic rank .* pc rank"),
        ({"search": "boss"}, "boss .* boss-fci"),
        ({"test_latents": True, "explain": ("x1", "x6"), "around": "x1"}, "adaptive .* boss-fci"),
    ],
)
def test_builds_options(options, searches):
    data = linear_data(6, 2, seed=1, rows=500)[0]
    report = tetradic.report(data, bootstrap=3, outcome="x2", **options)
    assert re.search(searches, section(report, "method"))
    options.pop("around", None)
    assert report.graph == tetradic.build(data, **options).graph
    assert "could not be done" not in report.document.decode()


def test_discrete_data_get_tables():
    codes, _ = discrete_data(4, 2, seed=2)
    frame = pl.DataFrame(np.array(["#low", "mid", "high"])[codes], schema=names(4))
    report = tetradic.report(frame, outcome="x4", bootstrap=3)
    root = next(v for v in names(4) if f"P({v})" in section(report, "estimates"))
    share = (frame[root] == "#low").mean()
    assert "x1 = #low" in section(report, "estimates")
    assert f"Cases {share:.3f} " in section(report, "estimates")
    assert "The change in P(x4 = " in section(report, "effects")


def test_a_section_that_cannot_apply_says_why():
    report = tetradic.report(collider(), bootstrap=0)
    assert "No resamples were asked for" in section(report, "stability")
    assert "--outcome" in section(report, "effects")
    assert verdict(report, "Fit")["tone"] == "good"


def test_text_categories_are_estimated_with_their_coding():
    frame = collider()
    kind = np.array(["u", "<v>", "w"])[np.digitize(frame["c"] + frame["a"].reverse(), [-2, 2])]
    text = section(tetradic.report(frame.with_columns(kind=kind), bootstrap=0), "estimates")
    assert "c → kind=u" in text
    assert "Baseline: kind=<v>" in text


def test_a_time_series():
    x, y = np.random.default_rng(0).standard_normal((2, 2000))
    y[1:] += 0.5 * x[:-1]
    frame = pl.DataFrame({"x": x, "y": y})
    report = tetradic.report(frame, lags=1, outcome="y", bootstrap=3, alpha=0.001)
    assert str(report.graph) == "x_lag1 --> y"
    assert re.search(r"y responds to x_lag1 \(0\.[45]", verdict(report, "Effects")["text"])


def test_an_edgeless_graph():
    report = tetradic.report(np.random.default_rng(0).normal(size=(99, 3)), alpha=1e-4, bootstrap=2)
    assert "finds 0 edges" in verdict(report, "Graph")["text"]
    assert "There are no edges" in section(report, "stability")


def test_a_stopped_run_keeps_what_was_finished():
    cancel = threading.Event()

    def progress(step):
        if step.stage == "Resampling" and step.done >= 3:
            cancel.set()

    report = tetradic.report(collider(), bootstrap=5000, jobs=1, cancel=cancel, progress=progress)
    assert not report.finished
    assert "stopped early" in section(report, "summary")
    assert "of 5000 resamples were finished" in section(report, "stability")
    assert verdict(report, "Fit")["tone"] == "good"
    nothing = tetradic.report(collider(), time_limit=0, outcome="d")
    assert verdict(nothing, "Graph")["tone"] == "bad"
    assert "stopped before" in section(nothing, "fit")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "report.pdf"], ".html"),
        (["--outcome", "X1"], "Did you mean 'x1'"),
        (["--around", "y"], "unknown variable"),
        (["--starts", 2, "--search", "pc"], "does not apply"),
    ],
)
def test_bad_options(options, message):
    assert message in run("report", EXAMPLES / "build.dat", *options, code=2).stderr


def test_saving_spares_the_input(tmp_path):
    collider().write_csv(tmp_path / "data.csv")
    report = tetradic.report(tmp_path / "data.csv", bootstrap=0)
    with pytest.raises(InputError, match="input"):
        tetradic.write(report, tmp_path / "data.csv")
    assert "<iframe sandbox" in report._repr_mimebundle_()["text/html"]


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    with browser(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def test_clicking_an_edge_shows_its_evidence(tab, tmp_path):
    run(
        "report",
        EXAMPLES / "build.dat",
        "--search",
        "pc",
        "--bootstrap",
        10,
        "-o",
        tmp_path / "report.html",
    )
    tab.open(tmp_path / "report.html")
    assert tab.text("#evidence") == ""
    tab.click_edge("x2 --> x4")
    shown = tab.text("#evidence")
    assert shown.strip("×\n").startswith("x2 and x4")
    assert "x2 --> x4 <-- x3 is a collider" in shown
    assert all(word in shown for word in ("closest call", "Resamples", "By α", "Coefficient"))
    tab.click_edge("x5 --> x6")
    assert "x5 and x6" in tab.text("#evidence")
    assert "x2 and x4" not in tab.text("#evidence")
    tab.press("Escape")
    assert tab.text("#evidence") == ""
    tab.value("document.querySelector('g.edge').focus()")
    tab.press("Enter")
    assert "x1 and x2" in tab.text("#evidence")
    asked = [event["request"]["url"] for event in tab.seen("Network.requestWillBeSent")]
    assert asked == [(tmp_path / "report.html").as_uri()]
    assert tab.seen("Log.entryAdded") == tab.seen("Runtime.exceptionThrown") == []


def test_names_stay_text_in_the_page(tab, tmp_path):
    frame = collider((MARKUP, SCRIPT, "c", SHELL))
    knowledge = tetradic.Knowledge([[MARKUP, SCRIPT], ["c"]], required=[(MARKUP, "c")])
    report = tetradic.report(frame, knowledge=knowledge, outcome=SHELL, title=SCRIPT, bootstrap=3)
    tetradic.write(report, tmp_path / "report.html")
    tab.open(tmp_path / "report.html")
    assert tab.value("document.title") == SCRIPT
    assert tab.value("[document.images.length, document.scripts.length]") == [0, 1]
    for name in ("summary", "stability", "estimates", "effects", "data"):
        assert MARKUP in tab.text(f"#{name}")
    tab.click_edge(f"{MARKUP} --> c")
    assert f"{MARKUP} and c" in tab.text("#evidence")
    assert tab.text("#command") == report.command
    assert tab.seen("Log.entryAdded") == []


def test_the_page_fits_a_phone(tab, tmp_path):
    tetradic.write(
        tetradic.report(EXAMPLES / "pub.dat", outcome="cite", bootstrap=3), tmp_path / "r.html"
    )
    tab.open(tmp_path / "r.html")
    tab.resize(390, 800)
    width = tab.value("document.documentElement.scrollWidth")
    tab.resize(1280, 900)
    assert width <= 390
