"""What the commands say of host structs."""

SHADER = """
    //- lamp.frag
    #version 450
    layout(binding = 0) uniform Lamp { vec2 cone; vec3 color; } lamp;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(lamp.color, lamp.cone.x); }
"""
RIGHT = """
    //- draw.cpp
    struct Lamp { glm::vec2 cone; alignas(16) glm::vec3 color; };
    const char* path = "lamp.frag.spv";
"""
WRONG = RIGHT.replace("alignas(16) ", "")


def test_check_counts_pairs_and_unread_files(write, bindlens, tmp_path):
    write(SHADER + RIGHT)
    (tmp_path / "old.cpp").write_text("int x;", "utf-16")
    out = bindlens("check").out
    assert "Compared 1 pair of a host struct and a buffer. 1 host file could not be read" in out
    assert bindlens("check --format json").json["hosts"] == {
        "pairs": 1,
        "unread": [{"file": "old.cpp", "reason": "is UTF-16 or binary data"}],
    }


def test_check_takes_a_host_file_alone(write, bindlens):
    write(SHADER + RIGHT)
    assert bindlens("check draw.cpp").status == 0
    write(WRONG)
    run = bindlens("check draw.cpp --format json")
    assert run.status == 1
    assert [(one["rule"], one["file"]) for one in run.json["findings"]] == [
        ("host-mismatch", "draw.cpp")
    ]
    assert "is at byte 8" in bindlens("check draw.cpp").out


def test_a_mismatch_is_told_once_and_never_fixed_unasked(write, bindlens, tmp_path):
    write(SHADER + SHADER.replace("lamp.frag", "glow.frag") + WRONG + '    auto p = "glow.frag";')
    before = (tmp_path / "draw.cpp").read_text()
    (finding,) = bindlens("check . draw.cpp --fix --format json").json["findings"]
    assert {one["file"] for one in finding["related"]} == {"glow.frag", "lamp.frag"}
    assert (tmp_path / "draw.cpp").read_text() == before


def test_layout_lists_each_pair_with_its_evidence(write, bindlens):
    write(SHADER + RIGHT)
    out = bindlens("layout lamp.frag").out
    assert "is filled by" in out
    assert "names the shader, and 2 member names are shared" in out
    (program,) = bindlens("layout lamp.frag --format json").json["programs"]
    assert program["hostPairs"] == [
        {
            "buffer": "lamp",
            "part": "lamp",
            "struct": "Lamp",
            "language": "C++",
            "file": "draw.cpp",
            "line": 1,
            "evidence": "names",
            "witness": "draw.cpp",
            "sharedNames": 2,
            "agrees": True,
            "size": 32,
        }
    ]


def test_diff_fails_when_host_code_alone_breaks_a_pair(write, bindlens, commit):
    commit(SHADER + RIGHT)
    write(WRONG)
    run = bindlens("diff")
    assert (run.status, "is at byte 8" in run.out) == (1, True)
    (change,) = bindlens("diff --format json").json["changes"]
    assert (change["name"], change["file"]) == ("Lamp", "draw.cpp")
    commit()
    write(RIGHT)
    assert bindlens("diff").status == 0
