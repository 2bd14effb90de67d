"""Maximum likelihood and Gibbs, as whole `estimate` calls, beside the peers."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import tetradic
from tests.benchmarks.harness import timed, warm
from tests.linear.calibration import uniformity
from tests.linear.generated import FAMILIES, Draft, alienation, in_r
from tests.support.paths import DATA
from tetradic_plugins.statwriter.lavaan_syntax import parse

TIME_LAVAAN = """
frame <- as.data.frame(input$rows); names(frame) <- input$names;
run <- function() sem(input$model, frame, likelihood = 'wishart');
fit <- run();
seconds <- replicate(input$repeats, { start <- Sys.time(); run(); as.numeric(Sys.time() - start, units = 'secs') });
out <- list(seconds = median(seconds), chi2 = fitMeasures(fit, 'chisq')[[1]])
"""  # noqa: E501


def ten_factors(seed=100, rows=2000):
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((rows, 10)) + 0.6 * rng.standard_normal((rows, 1))
    values = factors.repeat(10, axis=1) * rng.uniform(0.5, 1.2, 100)
    names = np.array([f"x{i + 1}" for i in range(100)])
    text = "\n".join(f"F{f} =~ {' + '.join(own)}" for f, own in enumerate(names.reshape(10, 10)))
    return text, pd.DataFrame(values + rng.standard_normal(values.shape), columns=names.tolist())


def ml_models():
    if (path := DATA / "political-democracy.lav").exists():
        yield "political democracy", path.read_text(), pd.read_csv(path.with_suffix(".csv"))
    yield "10 factors × 10", *ten_factors()


def by_semopy(text, frame):
    import semopy

    model = semopy.Model(text)
    model.fit(frame)
    return model.inspect()


def bench_ml():
    """From a frame and the model's text to estimates with standard errors."""
    for name, text, frame in ml_models():
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "model.lav")).write_text(text)
            warm(call := partial(tetradic.estimate, frame, path))
            ours, result = timed(call, repeats=51)
        warm(call := partial(by_semopy, text, frame))
        semopy = timed(call, repeats=21, patience=5)[0]
        case = {"model": text, "rows": frame.to_numpy().tolist(), "names": list(frame)}
        lavaan = in_r(TIME_LAVAAN, case | {"repeats": 21 if frame.shape[1] < 50 else 5})
        yield {
            "model": name,
            "tetradic, s": ours,
            "lavaan, s": lavaan["seconds"],
            "semopy, s": semopy,
            "ratio to the faster": min(lavaan["seconds"], semopy) / ours,
            "χ² less lavaan's": result.fit["chi2"] - lavaan["chi2"],
        }


def numpyro_sampler(covariance, dense):
    """The same posterior by NUTS: latents integrated out, started at the maximum likelihood."""
    import jax
    import jax.numpy as jnp
    from numpyro.infer import hmc

    jax.config.update("jax_enable_x64", True)
    likeliest = tetradic.estimate(*alienation())
    free = [p for p in likeliest.parameters if not p.fixed]
    at = [*covariance.names, "Ses", "Alien67", "Alien71"].index
    logged = np.array([p.lhs == p.rhs for p in free])
    base, basis = np.zeros((2, 9, 9)), np.zeros((len(free), 2, 9, 9))
    for p in likeliest.parameters:
        paths, errors = base if p.fixed else basis[free.index(p)]
        if p.op == "~~":
            errors[at(p.lhs), at(p.rhs)] = errors[at(p.rhs), at(p.lhs)] = 1
        else:
            paths[(at(p.rhs), at(p.lhs)) if p.op == "=~" else (at(p.lhs), at(p.rhs))] = 1

    def potential(x):
        values = jnp.where(logged, jnp.exp(x), x)
        paths, errors = base + jnp.tensordot(values, basis, 1)
        square = paths @ paths
        totals = ((jnp.eye(9) + paths) @ (jnp.eye(9) + square))[:6]
        root = jnp.linalg.cholesky(totals @ errors @ totals.T)
        solved = jax.scipy.linalg.cho_solve((root, True), covariance.matrix)
        discrepancy = 2 * jnp.log(root.diagonal()).sum() + solved.trace()
        return (covariance.n - 1) / 2 * discrepancy - (x * logged).sum()

    start = np.array([np.log(p.estimate) if p.lhs == p.rhs else p.estimate for p in free])
    initialise, advance = hmc.hmc(potential, algo="NUTS")

    # One compiled function for a whole chain, so that no run compiles or returns to Python.
    @jax.jit
    def chain(key):
        state = initialise(jnp.array(start), num_warmup=500, dense_mass=dense, rng_key=key)
        return jax.lax.scan(lambda s, _: (s := advance(s), s.z), state, length=1500)[1][500:]

    def sample(seed):
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(4) as pool:
            keys = jax.random.split(jax.random.key(seed), 4)
            draws = np.array(list(pool.map(lambda key: np.asarray(chain(key)), keys)))
        draws = np.where(logged, np.exp(draws), draws)
        return {f"{p.lhs} {p.op} {p.rhs}": draws[..., k] for k, p in enumerate(free)}

    return sample


def bench_gibbs():
    """The least bulk ESS by ArviZ, over the seconds for four chains of 1,000 with their warm-up."""
    import arviz

    covariance, model = alienation()
    samplers = {
        "tetradic": lambda s: tetradic.estimate(covariance, model, estimator="gibbs", seed=s).draws,
        "NumPyro, diagonal mass": numpyro_sampler(covariance, dense=False),
        "NumPyro, dense mass": numpyro_sampler(covariance, dense=True),
    }
    rates = {}
    for name, sampler in samplers.items():
        sampler(0)
        runs = [timed(partial(sampler, seed), repeats=1) for seed in range(100, 105)]
        sizes = [arviz.ess(arviz.from_dict({"posterior": draws})) for _, draws in runs]
        least = [min(float(ess[key]) for key in ess.data_vars) for ess in sizes]
        rates[name] = median(size / seconds for size, (seconds, _) in zip(least, runs, strict=True))
        yield {
            "sampler": name,
            "seconds": median(seconds for seconds, _ in runs),
            "least ESS": median(least),
            "ESS a second": rates[name],
            "tetradic's ratio": rates["tetradic"] / rates[name],
            "mean of Alien71 ~ Ses": float(runs[0][1]["Alien71 ~ Ses"].mean()),
        }


def bench_study_calibration():
    for name, p in uniformity(1000, seed=200, thin=16).items():
        yield {"parameter": name, "p for uniform ranks": p}


HARD_FITS = """out <- lapply(input, function(case) {
  S <- case$S; dimnames(S) <- list(case$names, case$names);
  fit <- sem(case$model, sample.cov = S, sample.nobs = case$n, likelihood = 'wishart', se = 'none');
  if (lavInspect(fit, 'converged')) fit@test[[1]]$stat else -1
})"""


def bench_study_small_samples(n=40, count=500):
    """How often each side reaches a maximum, and the higher one, from very few cases."""
    cases = []
    for seed in range(1000, 1000 + count):
        draft = Draft(np.random.default_rng(seed))
        FAMILIES[seed % len(FAMILIES)](draft)
        cases.append(("\n".join(draft.lines), draft.sample(n)))
    sent = [{"model": m, "S": c.matrix.tolist(), "names": c.names, "n": n} for m, c in cases]
    outcomes = []
    for (text, covariance), theirs in zip(cases, in_r(HARD_FITS, sent), strict=True):
        try:
            ours = tetradic.estimate(covariance, parse(text)).fit["chi2"]
        except tetradic.InputError:
            outcomes.append("neither converged" if theirs < 0 else "only lavaan converged")
            continue
        lower = "tetradic" if ours < theirs else "lavaan"
        outcome = "same χ²" if abs(ours - theirs) < 1e-3 else f"{lower}'s χ² is lower"
        outcomes.append("only tetradic converged" if theirs < 0 else outcome)
    for outcome in sorted(set(outcomes)):
        yield {"outcome": outcome, "models": outcomes.count(outcome)}
