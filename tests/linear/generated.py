"""Models in lavaan's syntax with samples from them, made without the code under test."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from tests.support.paths import EXAMPLES
from tetradic import Covariance, read
from tetradic_plugins.statwriter.lavaan_syntax import parse

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lavaan")

ALIENATION = """
Ses =~ education + sei
Alien67 =~ anomia67 + powerless67
Alien71 =~ anomia71 + powerless71
Alien67 ~ Ses
Alien71 ~ Ses + Alien67
anomia67 ~~ anomia71
powerless67 ~~ powerless71
"""


def alienation():
    return read(EXAMPLES / "alienation.dat").data, parse(ALIENATION)


class Draft:
    """Collects a model's text and its true values."""

    def __init__(self, rng):
        self.rng, self.lines, self.paths, self.links, self.latents = rng, [], {}, [], []

    def factor(self, name, indicators, modifiers=()):
        self.latents.append(name)
        for indicator in indicators:
            self.paths[name, indicator] = self.rng.uniform(0.8, 1.3)
        before = [*modifiers, *[""] * len(indicators)]
        self.lines.append(f"{name} =~ " + " + ".join(map(str.__add__, before, indicators)))

    def regress(self, effect, causes):
        for cause in causes:
            self.paths[cause, effect] = self.rng.uniform(0.3, 0.6) * self.rng.choice([-1, 1])
        self.lines.append(f"{effect} ~ " + " + ".join(causes))

    def covary(self, a, b, stated=True):
        self.links.append((a, b))
        self.lines += [f"{a} ~~ {b}"] * stated

    def factors(self, count, modifiers=()):
        for f in range(count):
            self.factor(f"F{f}", [f"y{f}{i}" for i in range(self.rng.integers(3, 6))], modifiers)

    def sample(self, n):
        names = list(dict.fromkeys(name for pair in [*self.paths, *self.links] for name in pair))
        at = names.index
        weights, errors = np.zeros((len(names),) * 2), np.eye(len(names))
        for (a, b), value in self.paths.items():
            weights[at(a), at(b)] = value
        for a, b in self.links:
            errors[at(a), at(b)] = errors[at(b), at(a)] = 0.3
        noise = self.rng.standard_normal((n, len(names))) @ np.linalg.cholesky(errors).T
        rows = noise @ np.linalg.inv(np.eye(len(names)) - weights)
        measured = [name for name in names if name not in self.latents]
        return Covariance(measured, np.cov(rows[:, list(map(at, measured))].T), n)


def factor_analysis(d):
    d.factors(d.rng.integers(2, 5))
    d.covary("F0", "F1", stated=False)
    d.covary("y01", "y11")
    d.lines.append("F0 =~ y12")


def structural(d):
    d.factors(4)
    d.regress("F1", ["F0"])
    d.regress("F2", ["F0", "F1"])
    d.regress("F3", ["F1"])


def recursive(d):
    for v in range(2, 8):
        d.regress(f"x{v}", [f"x{c}" for c in d.rng.choice(v, 2, replace=False)])


def correlated_errors(d):
    for v in range(1, 6):
        d.regress(f"x{v}", [f"x{v - 1}"] + ["z"] * (v == 3))
    d.covary("x1", "x3")
    d.covary("x3", "x5")
    d.covary("x2", "x4")


def mimic(d):
    d.factors(2)
    d.regress("F0", ["a", "b", "c"])
    d.regress("out", ["F0", "F1", "y01"])
    d.regress("y02", ["a"])
    d.covary("a", "b", stated=False)


def second_order(d):
    d.factors(d.rng.integers(3, 5))
    d.factor("G", list(d.latents))


def equal_loadings(d):
    d.factors(2, ["", "a*", "b*"])
    d.regress("F1", ["F0"])
    d.lines += ["y00 ~~ e*y00", "y10 ~~ f*y10", "e == f"]


def fixed_values(d):
    d.factors(2, ["NA*", "start(0.5)*"])
    d.factor("S", ["single"])
    d.factor("T", ["t1", "t2", "t3"], ["k*", "k*", "1.1*"])
    d.covary("F0", "S", stated=False)
    d.lines += ["F0 ~~ 1*F0; F1 ~~ 1.5*F1  # scales", "F0 ~~ 0*T", "y00 ~~ -0.1*y10"]


def feedback(d):
    d.regress("u", ["v", "a", "b"])
    d.regress("v", ["u", "c", "d"])
    d.covary("u", "v")


def instrumented(d):
    d.regress("x", ["z1", "z2", "z3"])
    d.regress("y", ["x", "w"])
    d.regress("other", ["w"])
    d.covary("x", "y")
    d.lines.append("w ~~ w")


FAMILIES = [
    factor_analysis,
    structural,
    recursive,
    correlated_errors,
    mimic,
    second_order,
    equal_loadings,
    fixed_values,
    feedback,
    instrumented,
]


def generated(seed):
    """A model's text and a sample. Seeds take the families in turn."""
    draft = Draft(np.random.default_rng(seed))
    FAMILIES[seed % len(FAMILIES)](draft)
    return "\n".join(draft.lines), draft.sample(int(draft.rng.integers(300, 1500)))


def in_r(script, payload):
    """What a script leaves in `out`, given `input`."""
    whole = (
        "suppressMessages({library(lavaan); library(jsonlite)}); options(warn = -1);"
        f"input <- fromJSON(file('stdin'), simplifyDataFrame = FALSE); {script};"
        "cat(toJSON(out, digits = NA, auto_unbox = TRUE))"
    )
    done = subprocess.run(
        ["Rscript", "-e", " ".join(whole.split("\n"))],
        input=json.dumps(payload),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def place(lhs, op, rhs):
    """One spelling for a parameter."""
    return (*sorted([lhs, rhs]), "~~") if op == "~~" else (lhs, rhs) if op == "=~" else (rhs, lhs)


def by_place(result):
    return {place(p.lhs, p.op, p.rhs): p for p in result.parameters}
