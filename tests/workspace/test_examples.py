"""The examples, as they are seen from a checkout."""

from pathlib import Path

from bindlens.workspace import Workspace

ROOT = Path(__file__).parents[2]


def test_our_own_source_is_not_taken_for_their_build():
    report = Workspace([str(ROOT)]).report(str(ROOT / "examples/water.hlsl"), complete=True)
    command = report.views[0].command
    assert (command.origins, command.invocation.uncertain_flags) == ((), ())
