from fixture import analyses, findings


def test_binary_data():
    (finding,) = findings(
        analyses('//- a.slang: slangc -target spirv\n#include "b.h"\n//- b.h\n\0\1\0\0')
    )
    assert finding.rule == "unreadable-file"
    assert finding.location.path.endswith("a.slang")
