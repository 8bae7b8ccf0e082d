"""Random programs against the real slangc."""

import pytest
from hypothesis import assume, given

from generated.harness import seeded
from generated.slangc_answers import disagreements
from generated.slangc_programs import programs

pytestmark = pytest.mark.compiler


@seeded(60)
@given(programs())
def test_layouts_agree_with_slangc(program):
    found = disagreements(program)
    assume(found is not None)
    assert not found
