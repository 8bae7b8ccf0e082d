import pytest

from bindlens.findings import Finding, Fix, Location, Severity
from bindlens.workspace.labels import describe
from bindlens.workspace.merging import Outcome, merge

FIRST = "Texture2D a : register(t0);"
SECOND = "Texture2D b : register(t0);"


def test_a_finding_appears_once_and_says_where_it_holds(project):
    files = project("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.slang"]
        commands = ["slangc -target {hlsl,spirv} -profile sm_6_6 -D FOG={0,1} -D SKY={0,1}"]
        //- a.slang
        Texture2D a : register(t0);
        Texture2D always : register(t0);
        Texture2D b : register(t5);
        #if FOG
        Texture2D foggy : register(t5);
        #endif
    """)
    always, foggy = files.findings("a.slang", "binding-overlap")
    assert (always.holds_for, foggy.holds_for) == ((), ("FOG=1",))


def test_few_labels_cover_exactly_the_holders():
    every = [(api, fog) for api in ("Vulkan", "Metal") for fog in ("FOG=0", "FOG=1")]
    assert describe(every, every) == ()
    assert describe(every[:1], every) == ("Vulkan, FOG=0",)
    assert describe(every[:3], every) == ("Vulkan", "FOG=0")


def test_a_merged_finding_is_as_severe_as_the_worst_and_its_fix_as_safe_as_the_least():
    place, fix = Location("a", 0, 1), Fix("Pin", (), safe=True)
    warning = Finding("rule", Severity.WARNING, place, "`x` at binding 0")
    error = Finding("rule", Severity.ERROR, place, "`x` at t0", fixes=(fix,))
    (merged,) = merge([Outcome(("A",), [warning], {"a"}), Outcome(("B",), [error], {"a"})])
    assert (merged.message, merged.severity, merged.fixes[0].safe) == ("`x` at t0", "error", False)


@pytest.mark.parametrize(
    ("code", "is_silenced"),
    [
        (f"{FIRST}\n{SECOND} // bindlens: ignore[binding-overlap]", True),
        (f"{FIRST}\n{SECOND} /* bindlens: ignore[other, binding-overlap] */", True),
        (f"{FIRST}\n// bindlens: ignore[binding-overlap] on purpose\n// more\n{SECOND}", True),
        (
            f"{FIRST}\n// bindlens: ignore[binding-overlap]\n"
            "[[vk::binding(1)]]\nTexture2D b\n: register(t0);",
            True,
        ),
        (f"{FIRST}\n{SECOND} // bindlens: ignore[binding]", False),
        (f"{FIRST} // bindlens: ignore[binding-overlap]\n{SECOND}", False),
        (f"{FIRST}\n// bindlens: ignore[binding-overlap]\nTexture2D c;\n{SECOND}", False),
    ],
)
def test_a_comment_silences_one_rule_on_one_declaration(project, code, is_silenced):
    found = project(f"//- a.slang\n{code}").findings("a.slang", "binding-overlap")
    assert len(found) == (0 if is_silenced else 1)


@pytest.mark.parametrize(("level", "said"), [("error", ["error"]), ("hint", ["hint"]), ("off", [])])
def test_a_rules_severity_is_configurable(project, level, said):
    rules = f'version = 1\n[rules]\nbinding-overlap = "{level}"'
    files = project(f"//- bindlens.toml\n{rules}\n//- a.slang\n{FIRST}\n{SECOND}")
    assert [one.severity for one in files.findings("a.slang", "binding-overlap")] == said
