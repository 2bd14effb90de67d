"""Every command asks the same questions about a column that may mean two things."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import tetradic
from tests.data.samples import as_text
from tetradic import Graph, InputError

RNG = np.random.default_rng(1)
X, Y, Z = RNG.normal(size=(3, 400))
ADMISSIONS = pd.DataFrame(
    [
        (admit, gender, dept, 10 + 7 * place)
        for place, (admit, gender, dept) in enumerate(np.ndindex(2, 2, 6))
    ],
    columns=["Admit", "Gender", "Dept", "Freq"],
).astype({"Dept": str})
ANALYSES = {
    "check": lambda data, a, b, **o: tetradic.check(data, Graph(edges=[(a, b)]), **o),
    "build": lambda data, a, b, **o: tetradic.build(data, keep=[a, b], **o),
    "estimate": lambda data, a, b, **o: tetradic.estimate(data, Graph(edges=[(a, b)]), **o),
    "effect": lambda data, a, b, **o: tetradic.effect(
        data, Graph(edges=[(a, b)]), cause=a, outcome=b, **o
    ),
}
every_analysis = pytest.mark.parametrize("analyse", ANALYSES.values(), ids=ANALYSES)


@every_analysis
def test_counts_are_asked_about_whichever_columns_are_used(analyse):
    with pytest.raises(InputError, match="--weights Freq"):
        analyse(ADMISSIONS, "Gender", "Admit")
    assert analyse(ADMISSIONS, "Gender", "Admit", weights="Freq").settings["weights"] == "Freq"


@every_analysis
def test_codes_are_asked_about_in_any_analysis(analyse):
    frame = pd.DataFrame({"a": np.where(Z > 2, -99, (X > 0) + 1), "b": (Y > 0) + 1})
    with pytest.raises(InputError, match="--missing -99"):
        analyse(frame, "a", "b")
    assert analyse(frame, "a", "b", missing="-99").settings["missing"] == "-99"


@pytest.mark.parametrize("doses", [X, np.rint(X * 9 + 40), (X > 0) * 1])
def test_a_count_of_cells_may_be_a_measurement(doses):
    frame = pd.DataFrame({"dose": doses, "cell_count": RNG.integers(4000, 12000, 400)})
    with pytest.raises(InputError, match="--continuous cell_count"):
        tetradic.build(frame)
    assert tetradic.check(frame, continuous="cell_count").n == 400


@pytest.mark.parametrize("label", ["Don't know", "Weiß nicht"])
def test_a_labelled_code_is_quoted_and_mended_in_its_own_column(tmp_path, label):
    trust, age = RNG.integers(0, 11, 400), RNG.integers(70, 95, 400)
    frame = pd.DataFrame({"trust": np.where(Z > 1.6, 88, trust), "age": age, "y": 2 * trust + Y})
    labels = {"trust": {0: "None at all", 10: "Complete", 88: label}}
    pyreadstat.write_dta(frame, path := tmp_path / "a.dta", variable_value_labels=labels)
    with pytest.raises(InputError, match=f'88 \\("{label}"\\) in trust.*--missing trust=88,'):
        tetradic.regress(path, target="y")
    found = tetradic.check(path, missing="trust=88")
    assert [variable.missing for variable in found.variables] == [(Z > 1.6).sum(), 0, 0]


@pytest.mark.parametrize("value", [999999999, 123456789])
def test_one_wild_row_is_named(save, value):
    columns = {"a": X.copy(), "b": Y.copy(), "c": Z.copy()}
    for column in columns.values():
        column[40] = value
    with pytest.raises(InputError, match=f"line 42, .*--missing {value}"):
        tetradic.build(save(as_text(columns)))


@every_analysis
@pytest.mark.parametrize("scale", [1e160, 1e-170, 1e-300])
def test_a_scale_beyond_floating_point_is_refused(analyse, scale):
    with pytest.raises(InputError, match=r"too (large|small) to compute with. Rescale"):
        analyse(pd.DataFrame({"a": X * scale, "b": X + Y}), "a", "b")


@pytest.mark.parametrize("scale", [1e29, 1e-29])
def test_any_other_scale_gives_the_same_fit(scale):
    frame, chain = pd.DataFrame({"a": X, "b": X + Y, "c": X + Y + Z}), Graph(edges=["ab", "bc"])
    scaled = frame * [scale, 1 / scale, 1]
    plain, other = (tetradic.estimate(data, chain) for data in (frame, scaled))
    assert other.fit["chi2"] == pytest.approx(plain.fit["chi2"], rel=1e-6)
    assert other.parameters[0].se * scale**2 == pytest.approx(plain.parameters[0].se, rel=1e-6)
    plain, other = (tetradic.build(data, search="pc", removed=True) for data in (frame, scaled))
    assert [r.p for r in other.removed] == pytest.approx([r.p for r in plain.removed])


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_a_prediction_lines_up_with_its_row(tmp_path, ending):
    model = tetradic.makemodel(Graph(edges=["xy"], coefficients={("x", "y"): 2}))
    ids = ["007", "7", None, "202400000000000001", "202400000000000002"]
    cases = pd.DataFrame({"id": ids, "x": [1, 2, None, 4, 5], "w": [1, 0, None, 2, 1]})
    (cases.to_csv if ending == ".csv" else cases.to_excel)(
        path := tmp_path / f"cases{ending}", index=False
    )
    tetradic.write(tetradic.update(model, path, weights="w", target="y"), tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv", dtype={"id": str})
    assert saved["id"].fillna("").tolist() == [label or "" for label in ids]
    assert saved["y"].tolist() == pytest.approx([2, 4, 0, 8, 10])
