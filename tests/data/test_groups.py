"""Several tables become the groups of one."""

import attrs
import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.data.samples import as_text, contents
from tetradic import Graph, InputError

X, Y = np.random.default_rng(0).normal(size=(2, 12)).round(2).tolist()
FIRST = {"x": X[:6], "y": Y[:6], "code": ["1.1", "2.5"] * 3}
SECOND = {"code": ["1.10", "2.5"] * 3, "y": Y[6:], "x": X[6:]}


def given_to_a_search(*tables, **options):
    seen = []

    @attrs.frozen
    class Listening(tetradic.Search):
        handles, uses = ("groups",), ()

        def run(self, problem):
            seen.append(problem.data)
            return Graph(problem.names)

    tetradic.build(*tables, search=Listening(), **options)
    return seen[0]


def test_files_are_groups_under_their_names(save):
    files = save(as_text(FIRST), "treated.csv"), save(as_text(SECOND, ";"), "control.txt")
    table = given_to_a_search(*files, discrete="code")
    assert {label: contents(rows) for label, rows in table.samples()} == {
        "treated": FIRST,
        "control": SECOND,
    }


def test_frames_are_numbered_unless_a_column_names_the_groups():
    frames = [pd.DataFrame(columns) for columns in (FIRST, SECOND)]
    assert [rows.n for _, rows in given_to_a_search(*frames).samples()] == [6, 6]
    table = given_to_a_search(*frames, group="code")
    assert {label: rows.n for label, rows in table.samples()} == {"1.1": 3, "1.10": 3, "2.5": 6}


def test_a_fault_names_its_own_file(save):
    first = save(as_text(FIRST), "a.csv")
    with pytest.raises(InputError, match=r"b\.csv: it differs from .*a\.csv in z\."):
        given_to_a_search(first, save(as_text(SECOND | {"z": X[:6]}), "b.csv"))
    with pytest.raises(InputError, match=r"^[^,]*b\.csv, line 7, column 'x'"):
        given_to_a_search(first, save(as_text(SECOND | {"x": [*X[6:11], "oops"]}), "b.csv"))
