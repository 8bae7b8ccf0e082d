"""Results are kept by a workspace, or by what they describe."""

import gc
import weakref

from bindlens.caches import Caches, cached, cached_on_owner
from bindlens.source.text import Text


class Result:
    pass


@cached(2)
def result_for(_key):
    return Result()


@cached_on_owner
def result_on(_text, _option=None):
    return Result()


def test_workspaces_share_no_results():
    one, other = Caches(), Caches()
    assert result_for(one, "a") is result_for(one, "a")
    assert result_for(one, "a") is not result_for(other, "a")


def test_the_least_recently_used_result_is_dropped():
    caches = Caches()
    a, b = result_for(caches, "a"), result_for(caches, "b")
    result_for(caches, "a")
    result_for(caches, "c")
    assert result_for(caches, "a") is a
    assert result_for(caches, "b") is not b


def test_a_result_on_its_owner_is_for_the_latest_arguments():
    text = Text("a", "")
    first = result_on(text, 1)
    assert result_on(text, 1) is first
    assert result_on(text, 2) is not first


def test_results_are_freed_with_what_keeps_them():
    caches, text = Caches(), Text("a", "")
    results = weakref.WeakSet([result_for(caches, "a"), result_on(text)])
    assert len(results) == 2
    del caches, text
    gc.collect()
    assert len(results) == 0
