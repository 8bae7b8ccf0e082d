from fixture import analyses, findings


def test_is_no_error():
    (finding,) = findings(analyses("//- a.hlsl: dxc -T ps_6_0 -E shade\nvoid other() {}"))
    assert (finding.rule, finding.severity) == ("missing-entry-point", "warning")
    assert "`shade`" in finding.message
