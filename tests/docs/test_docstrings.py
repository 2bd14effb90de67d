"""Each public function has an example, and it runs."""

import doctest
import inspect

import pytest

import tetradic
from tests.support.paths import ROOT
from tetradic.constraints.adjacency import find_adjacencies
from tetradic.running import current
from tetradic.testing import conformance_checks

PUBLIC = [x for name in tetradic.__all__ if inspect.isfunction(x := getattr(tetradic, name))]
PUBLIC += [tetradic.Graph, conformance_checks, current, find_adjacencies]


@pytest.mark.parametrize("function", PUBLIC, ids=lambda function: function.__name__)
def test_the_example_runs(function, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {"tetradic": tetradic, function.__name__: function, "__name__": __name__}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed
