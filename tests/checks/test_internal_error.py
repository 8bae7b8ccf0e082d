from bindlens import checks
from bindlens.checks.rules import conflicting_binding
from fixture import analysis


def test_a_failing_rule_is_said_once_and_costs_nothing_else(monkeypatch, caplog):
    laid_out = analysis("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D a : register(t1) : register(t2);
        Texture2D b : register(t3) : register(t4);
        Texture2D c : register(q0);
    """)
    monkeypatch.setattr(conflicting_binding, "Fix", None)
    found = {finding.rule: finding for finding in checks.check(laid_out)}
    assert sorted(found) == ["internal-error", "unknown-register-class"]
    assert "`conflicting-binding`" in found["internal-error"].message
    assert len(caplog.records) == 1
