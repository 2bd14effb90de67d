"""The library inside someone else's program."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import attrs
import pytest

import tetradic
from tests.core.outside_package import outside
from tests.support.cli import spawn
from tests.support.paths import EXAMPLES
from tests.support.simulate import linear_data
from tetradic import IndependenceTest, InputError, Registry, one_at_a_time
from tetradic.registry import built_in
from tetradic_plugins.pc import PC

BUILD = EXAMPLES / "build.dat"


def test_importing_prints_and_configures_nothing():
    code = (
        "import logging, os, signal; before = dict(os.environ), signal.getsignal(2);"
        f"import tetradic; tetradic.build({str(BUILD)!r});"
        "assert not logging.root.handlers and before == (dict(os.environ), signal.getsignal(2))"
    )
    done = spawn("-c", code, command=[sys.executable])
    assert done.stdout == done.stderr == ""


def test_every_public_name_loads():
    assert set(built_in().commands) <= set(tetradic.__all__)
    assert all(getattr(tetradic, name) is not None for name in tetradic.__all__)


def test_a_private_registry_is_all_that_a_call_sees():
    registry = Registry(PC, outside.PlainZ, installed=False)
    result = tetradic.build(BUILD, registry=registry)
    assert result.settings["test"] == "plain-z"
    assert result.graph == tetradic.build(BUILD).graph
    with pytest.raises(InputError, match="unknown test 'fisher-z'"):
        tetradic.build(BUILD, registry=registry, test="fisher-z")
    with pytest.raises(InputError, match="unknown test 'plain-z'"):
        tetradic.build(BUILD, test="plain-z")


def test_a_module_with_the_hook_can_be_registered():
    registry = Registry()
    registry.register(outside)
    assert tetradic.build(BUILD, registry=registry, test="plain-z", lost=1).settings["lost"] == 1
    with pytest.raises(InputError, match="already a test named 'plain-z'"):
        registry.add(type("PlainZ", (outside.PlainZ,), {}))


def test_instances_stand_in_for_names():
    result = tetradic.build(BUILD, search=PC(conflicts="double-headed"), test=outside.PlainZ(2))
    assert result.settings.items() >= {"conflicts": "double-headed", "lost": 2}.items()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alhpa": 0.1}, "unknown option 'alhpa'. Did you mean 'alpha'"),
        ({"conflicts": "doubleheaded"}, "Did you mean 'double-headed'"),
        ({"depth": 1.5}, "depth must be a whole number"),
        ({"depth": -1}, "depth must be 0 or more"),
        ({"jobs": 0}, "jobs must be 1 or more"),
        ({"test": 3}, "a name or an instance"),
    ],
)
def test_options_are_checked(options, message):
    with pytest.raises(InputError, match=message):
        tetradic.build(BUILD, **options)


def test_a_test_that_answers_nan_is_named():
    @attrs.frozen
    class Lost(IndependenceTest):
        accepts = ("covariance",)

        def bind(self, data):
            return one_at_a_time(lambda x, y, given: float("nan"))

    with pytest.raises(InputError, match="the test 'lost'"):
        tetradic.build(BUILD, test=Lost())


def test_a_progress_callback_can_cancel():
    cancel, data = threading.Event(), linear_data(30, 4, 0)[0]
    result = tetradic.build(
        data, search="pc", cancel=cancel, progress=lambda p: p.total and cancel.set()
    )
    assert not result.finished
    assert len(result.graph.edges) > len(tetradic.build(data, search="pc").graph.edges)


def test_calls_from_several_threads_keep_their_own_state():
    calls = [(linear_data(40, 3, seed)[0], 0 if seed % 2 else None) for seed in range(8)]

    def build(call):
        return tetradic.build(call[0], time_limit=call[1]).to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(build, calls)) == list(map(build, calls))


def test_a_generator_of_names_is_not_used_up():
    chain = tetradic.Graph(edges=["ab", "bc"])
    assert tetradic.dsep(chain, x="a", y="c", given=(name for name in "b")).separated
