"""Causal discovery and inference: a modern TETRAD.

Each command is a function of the same name. Names load on first use, so importing is instant.
"""

from importlib import import_module

__version__ = "0.1.0"

_EXPORTS = {
    "commands.build.result": "BuildResult",
    "commands.cequiv.result": "CequivResult",
    "commands.check.result": "CheckResult",
    "commands.compare.result": "Comparison",
    "commands.declaration": "RunOptions command",
    "commands.describe.result": "Description",
    "commands.dsep.result": "DsepResult Independencies",
    "commands.effect.result": "EffectResult",
    "commands.equivalent.result": "EquivalentResult",
    "commands.estimate.result": "EstimateResult",
    "commands.export.result": "ExportResult",
    "commands.makemodel.result": "ModelResult",
    "commands.monte.result": "MonteResult",
    "commands.plugins": "PluginList",
    "commands.regress.result": "RegressResult",
    "commands.reliability.result": "Reliability",
    "commands.request": "Request",
    "commands.results.measurement": "MeasurementResult",
    "commands.results.mimbuild": "MimbuildResult",
    "commands.results.report": "Report",
    "commands.results.respecify": "RespecifyResult",
    "commands.tetrads.result": "TetradsResult",
    "commands.update.result": "Posteriors Predictions",
    "constraints.finding": "Finding",
    "data.covariance": "Covariance",
    "data.facts": "Facts",
    "data.read_options": "ReadOptions",
    "data.table": "Table",
    "errors": "InputError",
    "graph.identification.question": "EffectQuestion EffectSize",
    "graph.knowledge": "Knowledge",
    "graph.mixed": "Graph",
    "inputs": "Inputs",
    "interfaces": "EffectEstimator Estimator Exporter IndependenceTest PValues Reader Score Search "
    "TetradTest one_at_a_time",
    "io.reading": "read",
    "io.writing": "write",
    "models": "Model",
    "models.bayes": "BayesNetwork",
    "models.dynamic": "unroll",
    "models.junction": "JunctionTree",
    "models.linear": "LinearModel",
    "options": "option",
    "problem": "Problem",
    "registry": "Registry hookimpl",
    "results": "Result",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
_COMMANDS = (
    "build", "cequiv", "check", "cluster", "compare", "describe", "dsep", "effect", "equivalent",
    "estimate", "export", "makemodel", "mimbuild", "monte", "plugins", "purify", "regress",
    "reliability", "report", "respecify", "tetrads", "update",
)  # fmt: skip
__all__ = sorted([*_HOMES, *_COMMANDS])


def __getattr__(name: str) -> object:
    if name in _HOMES:
        found = getattr(import_module(f"tetradic.{_HOMES[name]}"), name)
    elif name in _COMMANDS:
        registry = import_module("tetradic.registry").built_in()
        found = registry.command(name)
        found.__signature__ = found.command.signature(registry)
    else:
        raise AttributeError(f"module 'tetradic' has no attribute {name!r}")
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return __all__
