"""`--cycles`, and what the other commands make of its result."""

import pytest

import tetradic
from tests.graphs.test_ccd import LOOP, LOOP_PAG
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES


def test_a_cyclic_pag_is_explained_drawn_saved_and_compared(tmp_path):
    true, found, drawn, dot = (tmp_path / name for name in ("t.g", "f.g", "f.svg", "f.dot"))
    tetradic.write(LOOP, true)
    text = run("build", true, "--cycles", "--explain", "x", "y", "-o", found).stdout
    assert "they lie on a cycle" in text
    assert "The tail at x" in text
    run("export", found, "-o", drawn, "-o", dot)
    assert "each causes the other" in drawn.read_text()
    assert tetradic.read(dot).graph == LOOP_PAG
    assert tetradic.read(dot).graph.kind == "cyclic-pag"
    assert run_json("compare", found, true)["shd"] == 0


@pytest.mark.parametrize("options", [["--latents"], ["--search", "pc"]])
def test_a_search_that_allows_no_feedback_is_refused(options):
    assert "feedback" in run("build", EXAMPLES / "build.dat", "--cycles", *options, code=2).stderr


@pytest.mark.parametrize("option", ["--cycles", "--selection"])
def test_the_report_refuses_what_it_cannot_explain(option, tmp_path):
    refusal = run("report", EXAMPLES / "build.dat", option, "-o", tmp_path / "r.html", code=2)
    assert "Use build" in refusal.stderr
