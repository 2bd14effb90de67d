"""Survey data from known models, made without the code under test, and lavaan's fits of them."""

import numpy as np
import pandas as pd

import tetradic
from tests.linear.generated import in_r, place
from tetradic_plugins.statwriter.lavaan_syntax import parse

TWO = "F =~ a + b + c\nG =~ d + e + f\n"
ITEMS = list("abcdef")


def survey(seed, n=600, cuts=None, cut=ITEMS, tails=None, gaps=0, units=0, effect=0.4):
    """Two factors with three items each, covariates x and z, an outcome y, and groups u and v."""
    rng = np.random.default_rng(seed)
    x, z, second = rng.normal(3, 2, n), rng.integers(0, 2, n), np.arange(n) % 5 < 2
    noise = rng.standard_normal((n, 9))
    if tails:
        noise /= np.sqrt(rng.chisquare(tails, (n, 1)) / (tails - 2))
    unit = np.arange(n) % max(units, 1)
    if units:
        noise = 0.85 * noise + 0.5 * rng.standard_normal((units, 9))[unit]
    first = noise[:, 0] + effect * ((x - 3) / 2 + z - second)
    factors = np.column_stack([first, 0.5 * first + 0.85 * noise[:, 1]]).repeat(3, axis=1)
    frame = pd.DataFrame(
        factors * [0.8, 0.7, 0.6, 0.7, 0.8, 0.6] + 0.7 * noise[:, 2:8], columns=ITEMS
    )
    frame = frame.assign(x=x, z=z, y=0.5 * factors[:, 3] + noise[:, 8] + 10, unit=unit)
    frame["sex"] = np.where(second, "v", "u")
    if cuts:
        frame[cut] = np.searchsorted(cuts, frame[cut]) + 1.0
    if gaps:  # at random, given a
        chances = gaps * (1 + np.tanh(frame["a"] - frame["a"].mean())) if not cuts else gaps
        for name in ITEMS[1:]:
            frame.loc[rng.random(n) < chances, name] = np.nan
    return frame


def fitted(frame, model, **options):
    return tetradic.estimate(frame, parse(model), **options)


_SCRIPT = """out <- lapply(input, function(case) {
  data <- read.csv(case$path);
  run <- function(model, ...)
    do.call(case$call, c(list(model, data = data), modifyList(case$options, list(...))));
  fit <- run(case$model);
  rows <- parameterEstimates(fit, standardized = TRUE);
  labels <- c('', lavInspect(fit, 'group.label'));
  rows$name <- if (is.null(rows$group)) '' else labels[rows$group + 1];
  list(fit = as.list(fitMeasures(fit)), rows = rows, covariates = I(lavNames(fit, 'ov.x')),
       extra = if (is.null(case$extra)) 0 else eval(parse(text = case$extra)))
})"""


def in_lavaan(cases, folder):
    """Each case is a frame, a model, lavaan's options, and perhaps R code to evaluate."""
    sent = []
    for at, (frame, model, options, *extra) in enumerate(cases):
        frame.to_csv(path := folder / f"{at}.csv", index=False)
        options = {"estimator": "ML", **options}
        case = {"path": str(path), "model": model, "call": options.pop("call", "sem")}
        sent.append({**case, "options": options, "extra": extra[0] if extra else None})
    return in_r(_SCRIPT, sent)


def key(lhs, op, rhs, group):
    own = place(lhs, op, rhs) if op in ("~", "=~", "~~") else (lhs, op, rhs if op == "|" else "")
    return (*own, str(group or ""))


def gaps_from(ours, theirs, signed=True):
    """The largest gaps from lavaan. Those in errors and tests are relative."""
    rows = {key(r["lhs"], r["op"], r["rhs"], r["name"]): r for r in theirs["rows"]}
    own = {key(p.lhs, p.op, p.rhs, p.group): p for p in ours.parameters}
    assert own.keys() == rows.keys()
    gaps, size = {}, (lambda x: x) if signed else abs
    for name, p in own.items():
        row = rows[name]
        if p.lhs not in theirs["covariates"]:  # lavaan fixes their moments
            gaps["estimate", name] = abs(size(p.estimate) - size(row["est"]))
            gaps["standardised", name] = abs(size(p.standardised) - size(row["std.all"]))
            gaps["error", name] = abs(p.se - row["se"]) / max(row["se"], 1e-6)
    fit = theirs["fit"]
    assert ours.fit["df"] == fit["df"]
    scaled = ".scaled" if "chisq.scaled" in fit and fit["df"] else ""
    for name, other in (("chi2", f"chisq{scaled}"), ("unscaled_chi2", "chisq")):
        gaps["test", name] = abs(ours.fit[name] - fit[other]) / max(fit[other], 0.01)
    indices = {"rmsea_low": "rmsea.ci.lower", "rmsea_high": "rmsea.ci.upper"}
    if ours.fit["method"] not in (
        "ML",
        "FIML",
        "WLSMV",
    ):  # lavaan's interval then has other degrees of freedom
        indices = {}
    for name in ("cfi", "tli", "rmsea", *indices):
        gaps["index", name] = abs(ours.fit[name] - fit[indices.get(name, name) + scaled])
    if ours.fit["method"] not in ("ML", "WLSMV"):
        gaps["index", "srmr"] = abs(ours.fit["srmr"] - fit["srmr"])
        gaps["estimate", "log_likelihood"] = abs(ours.fit["log_likelihood"] - fit["logl"])
        gaps["estimate", "aic"] = abs(ours.fit["aic"] - fit["aic"])
    worst = {}
    for (kind, name), gap in sorted(gaps.items(), key=lambda item: item[1]):
        worst[kind] = (gap, name)
    return worst


FOUR, SKEWED = [-0.8, 0.1, 1], [0.4, 1, 1.6]
WISHART, MLM, MLR = {"likelihood": "wishart"}, {"estimator": "MLM"}, {"estimator": "MLR"}
WLSMV = {"estimator": "WLSMV", "ordered": ITEMS}
GROUPS, SCALAR = {"group": "sex"}, ["loadings", "intercepts"]
MEDIATION = "b ~ p*a + x\nc ~ q*b + r*a\nindirect := p*q\nshare := indirect / (indirect + r)"
GROWTH = "i =~ 1*a + 1*b + 1*c + 1*d\ns =~ 0*a + 1*b + 2*c + 3*d\ni ~ 1\ns ~ 1"

KINDS = {
    # The method that should be chosen, the data, the model, our options and lavaan's.
    "means": ("ML", {}, TWO + "F ~ 1\na ~ 0*1\nd ~ k*1\ne ~ k*1", {}, WISHART),
    "growth": ("ML", {"effect": 0}, GROWTH, {}, {"call": "growth", **WISHART}),
    "defined": ("ML", {}, MEDIATION, {}, WISHART),
    "constraints": ("ML", {}, "F =~ a + k*b + m*c + n*d\nk + m == 2*n + 0.5", {}, WISHART),
    "product": ("ML", {}, "y ~ x + z + x:z\nd ~ y", {}, WISHART),
    "moderated": ("MLR", {}, "a ~ x\ny ~ a + z + a:z", {"method": "mlr"}, MLR),
    "groups": ("ML", {}, TWO + "G ~ c(k, m)*F + x\nd1 := k - m", GROUPS, GROUPS | WISHART),
    "scalar": (
        "ML", {}, TWO, GROUPS | {"equal": SCALAR}, GROUPS | WISHART | {"group.equal": SCALAR},
    ),
    "partial": (
        "ML", {}, TWO + "b ~ c(i1, i2)*1\nF =~ c(0.7, NA)*c",
        GROUPS | {"equal": [*SCALAR, "residuals"]},
        GROUPS | WISHART | {"group.equal": [*SCALAR, "residuals"]},
    ),
    "tails": ("MLM", {"tails": 6}, TWO + "G ~ F", {}, MLM),
    "tails-covariate": ("MLM", {"tails": 6}, TWO + "G ~ F + x + z", {}, MLM),
    "tails-groups": (
        "MLM", {"tails": 6}, TWO, GROUPS | {"equal": SCALAR},
        MLM | GROUPS | {"group.equal": SCALAR},
    ),
    "tails-mlr": ("MLR", {"tails": 6}, TWO + "G ~ F + x", {"method": "mlr"}, MLR),
    "units": ("MLR", {"units": 60}, TWO + "a ~ 1", {"unit": "unit"}, MLR | {"cluster": "unit"}),
    "gaps": ("FIML", {"gaps": 0.15}, TWO + "F ~ x + z\nG ~ F", {}, {"missing": "ml"}),
    "gaps-tails": ("FIML-MLR", {"gaps": 0.15, "tails": 6}, TWO, {}, MLR | {"missing": "ml"}),
    "gaps-groups": (
        "FIML-MLR", {"gaps": 0.1, "tails": 6}, TWO, GROUPS | {"equal": SCALAR},
        MLR | GROUPS | {"missing": "ml", "group.equal": SCALAR},
    ),
    "ordinal": ("WLSMV", {"cuts": SKEWED}, TWO + "a ~~ d", {}, WLSMV),
    "binary": ("WLSMV", {"cuts": [0.5]}, TWO, {}, WLSMV),
    "pairwise": ("WLSMV", {"cuts": FOUR, "gaps": 0.2}, TWO, {}, WLSMV | {"missing": "pairwise"}),
    "polyserial": (
        "WLSMV", {"cuts": FOUR, "cut": list("abcd")}, TWO + "y ~ G", {},
        WLSMV | {"ordered": list("abcd")},
    ),
    "covariates": (
        "WLSMV", {"cuts": FOUR}, TWO + "F ~ x + z\nG ~ k*F\ny ~ m*G\nkm := k*m", {}, WLSMV,
    ),
    "mediator": (
        "WLSMV", {"cuts": FOUR}, "b ~ z\nc ~ b + z\nd ~ c + b + z", {"ordinal": list("bcd")},
        WLSMV | {"ordered": list("bcd")},
    ),
    "thresholds": ("WLSMV", {"cuts": FOUR}, TWO + "a | k*t1\nb | k*t1 + 0.2*t2", {}, WLSMV),
    "ordinal-groups": ("WLSMV", {"cuts": FOUR}, TWO, GROUPS, WLSMV | GROUPS),
    "ordinal-metric": (
        "WLSMV", {"cuts": FOUR}, TWO, GROUPS | {"equal": ["loadings", "thresholds"]},
        WLSMV | GROUPS | {"group.equal": ["loadings", "thresholds"]},
    ),
    "ordinal-scalar": (
        "WLSMV", {"cuts": FOUR}, TWO, GROUPS | {"equal": SCALAR},
        WLSMV | GROUPS | {"group.equal": [*SCALAR, "thresholds"]},
    ),
    "binary-metric": (
        "WLSMV", {"cuts": [0.2]}, TWO, GROUPS | {"equal": ["loadings", "thresholds"]},
        WLSMV | GROUPS | {"group.equal": ["loadings", "thresholds"]},
    ),
    "binary-scalar": (
        "WLSMV", {"cuts": [0.2]}, TWO, GROUPS | {"equal": SCALAR},
        WLSMV | GROUPS | {"group.equal": [*SCALAR, "thresholds"]},
    ),
}  # fmt: skip
