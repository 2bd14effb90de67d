"""The process's BLAS setting is borrowed, and always given back."""

from threadpoolctl import threadpool_info, threadpool_limits

from tetradic.running.blas import one_thread


def threads():
    return {library["num_threads"] for library in threadpool_info()}


def test_callers_that_overlap_restore_the_setting():
    with threadpool_limits(2):
        before, first, second = threads(), one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before
