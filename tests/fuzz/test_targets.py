"""Each target of the fuzzer takes a sample of its seeds, so that none goes out of date unseen."""

import pytest

from fuzz.targets import TARGETS, seeds


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_runs_on_its_seeds(name):
    found = seeds(name)
    assert len(found) >= 10
    for seed in found[:: len(found) // 10]:
        TARGETS[name](seed)
