"""Numbers that stand for missing values, and a label that is taken for one."""

import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.support.cli import run_json


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x, y = rng.normal(20, 3, (2, 400))
    kinds, words = rng.integers(1, 4, 400), rng.choice(["yes", "no"], 400)
    return pd.DataFrame({"x": x, "y": y, "kind": kinds, "word": words})


@pytest.mark.parametrize("codes", [[-9], [-99], [-999], [99], [999], [-99, -9]])
@pytest.mark.parametrize("name", ["x", "kind", "word"])
def test_a_code_is_named_with_a_remedy_that_works(frame, tmp_path, name, codes):
    frame = frame.astype(object)
    frame.loc[:19, name] = codes * (20 // len(codes))
    frame.to_csv(path := tmp_path / "coded.csv", index=False)
    for command in (tetradic.check, tetradic.build):
        with pytest.raises(tetradic.InputError, match=f"line 2, column '{name}'") as refusal:
            command(path)
    option = str(refusal.value).split("Use ")[1].split(", or for")[0].split()
    kept = run_json("check", path, "--not-missing", option[1])["variables"]
    assert not any(variable["missing"] for variable in kept)
    gaps = {v["name"]: v["missing"] for v in run_json("check", path, *option)["variables"]}
    assert gaps[name] == sum(gaps.values()) == 20


def test_ordinary_values_draw_no_advice(frame):
    frame["x"], frame["y"] = np.arange(400) % 100, np.arange(400) % 19 - 9
    assert not tetradic.check(frame).problems


def test_na_as_one_of_two_labels(frame, tmp_path):
    frame.replace({"yes": "NA", "no": "EU"}).to_csv(path := tmp_path / "na.csv", index=False)
    (warning,) = tetradic.build(path).warnings
    assert "NA is read as missing" in warning
    assert warning.endswith("word.")
