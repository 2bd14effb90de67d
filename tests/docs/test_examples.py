"""Runs the docs: each page's commands and Python blocks, in order, in a scratch folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.paths import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LONG = ("reliability", "pictures", "tutorial", "effects", "measurement", "linear-models")
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def first_absent(shown, printed):
    """The first line that was not printed, whole and in its turn. `...` stands for any text."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for line in (line for line in shown if line.strip(" .")):
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        if not any(re.fullmatch(pattern, other) for other in lines):
            return line
    return None


def test_a_shown_line_must_be_printed_as_it_stands():
    printed = "Pattern:\na  --> b\nb --> c 0.5"
    assert first_absent(["a --> b", "...", "b --> c ..."], printed) is None
    assert first_absent(["b --> a"], printed) == "b --> a"
    assert first_absent(["b --> c 0.5", "a --> b"], printed) == "a --> b"


@pytest.mark.parametrize(
    "page",
    [pytest.param(p, marks=[pytest.mark.study] * (p.stem in LONG), id=p.name) for p in PAGES],
)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "docs" / "examples")
    python, site = shlex.quote(sys.executable), tmp_path / "site"
    functions = (
        f'set -e; tetradic() {{ {python} -m tetradic_cli "$@"; }};'
        f'pytest() {{ {python} -m pytest "$@"; }}; pip() {{ {python} -m pip "$@"; }};'
    )
    # Whatever a page installs goes to the scratch folder, built with the tools at hand.
    pip = {"PIP_TARGET": str(site), "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_INDEX": "1"}
    options = {"cwd": tmp_path, "env": os.environ | pip | {"PYTHONPATH": str(site)}, "text": True}

    def run(*command):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}"
        return done.stdout

    for language, title, body in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / title).write_text(body)
        elif language == "python":
            run(sys.executable, "-c", body)
        elif language == "console":
            for step in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, *shown = step.splitlines()
                printed = run("bash", "-c", functions + command)
                assert not (absent := first_absent(shown, printed)), f"{absent}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text())):
        assert (page.parent / target).exists(), target
