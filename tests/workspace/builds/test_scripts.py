"""Flags in CMake, Make, batch, shell and Python scripts."""

import pytest

from bindlens.invocation import Target

SHIFTED = "dxc -T cs_6_2 -E main -spirv -fvk-b-shift 20 0 -fvk-t-shift 30 0"
PIXEL = "float4 main() : SV_Target { return 0; }"

# Each gives the same command, and has the `t` shift on the line that is noted.
LITERAL = {
    "shell": (
        "build.sh",
        3,
        r"""
        #!/bin/sh
        B=20; export DXC="$VULKAN_SDK/bin/dxc"  # dxc -spirv -Zpr "$f"
        SHIFTS="-fvk-b-shift $B 0 -fvk-t-shift 30 0"
        for f in shaders/*.hlsl; do
          echo "dxc -Zpr $f"
          "$DXC" -spirv -T cs_6_2 \
             ${SHIFTS} "$f" -Fo "${f%.hlsl}.spv" || exit 1
        done
        """,
    ),
    "bash with arrays and a function": (
        "tools/build.sh",
        8,
        """
        here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
        compile() {
          local file=$1
          dxc "${flags[@]}" "$file" > log.txt
        }
        flags=(-spirv -T cs_6_2)
        flags+=(-fvk-b-shift 20 0
                -fvk-t-shift 30 0)
        cat <<END
        dxc -spirv -Zpr $file
        END
        compile "$here/../shaders/a.hlsl"
        """,
    ),
    "batch": (
        "build.bat",
        5,
        r"""
        @echo off
        rem dxc -Zpr shaders\a.hlsl
        set "Tool=%VULKAN_SDK%\Bin\dxc.exe"
        set FLAGS=-fvk-b-shift 20 0
        SET flags=%FLAGS% -fvk-t-shift 30 0
        for /r %%f in (*.hlsl) do (
            if not exist "%%~nf.spv" "%TOOL%" -spirv /T cs_6_2 ^
               !FLAGS! "%%f" -Fo %%~nf.spv
        )
        """,
    ),
    "batch in another folder": (
        "tools/build.cmd",
        2,
        r"""
        pushd "%~dp0..\shaders"
        call dxc -spirv -T cs_6_2 -fvk-b-shift 20 0 -fvk-t-shift 30 0 a.hlsl
        popd
        """,
    ),
    "cmake": (
        "cmake/Shaders.cmake",
        5,
        """
        #[[ add_custom_command(COMMAND dxc -spirv -Zpr ${SHADER}) ]]
        find_program(COMPILER NAMES dxc)
        set(SHIFTS -fvk-b-shift 20 0 CACHE STRING "The register shifts")
        list(APPEND SHIFTS
             "-fvk-t-shift;30;0")
        function(add_shader SHADER)
          ADD_CUSTOM_COMMAND(OUTPUT ${SHADER}.spv
            COMMAND ${CMAKE_COMMAND} -E make_directory out
            COMMAND ${COMPILER} -spirv -T cs_6_2 ${SHIFTS} $<$<CONFIG:Debug>:-Zi>
                    ${CMAKE_CURRENT_SOURCE_DIR}/${SHADER} -Fo ${SHADER}.spv
            DEPENDS ${SHADER} COMMENT "dxc -Zpr")
        endfunction()
        """,
    ),
    "make": (
        "Makefile",
        6,
        """
        DXC ?= dxc
        FLAGS = -spirv $(SHIFTS)
        out/%.spv: shaders/%.hlsl common.h
        \t@$(DXC) -T cs_6_2 $(FLAGS) $< -Fo $@
        SHIFTS := -fvk-b-shift 20 0 # for the uniform buffers
        SHIFTS += -fvk-t-shift 30 0
        """,
    ),
    "python lists": (
        "build.py",
        6,
        """
        import shutil, subprocess
        from pathlib import Path
        def build(path):
            command = [shutil.which("dxc"), "-spirv", "-T", "cs_6_2"]
            command += ["-fvk-b-shift", str(B_SHIFT), "0"]
            command.extend(["-fvk-t-shift", "30", "0"])
            print(" ".join(command + ["-Zpr", path]))
            subprocess.run([*command, path], check=True)
        B_SHIFT = 20
        for path in Path(__file__).parent.rglob("*.hlsl"):
            build(path)
        """,
    ),
    "python strings": (
        "shaders/build.py",
        2,
        """
        import os
        shifts = "-fvk-b-shift {} 0 -fvk-t-shift {t} 0".format(20, t=30)
        for name in os.listdir("."):
            os.system("%s -spirv %s" % (find_compiler(), f"-T cs_6_2 {shifts} {name}"))
        """,
    ),
}


@pytest.mark.parametrize(("name", "line", "text"), LITERAL.values(), ids=LITERAL)
@pytest.mark.parametrize("as_on_windows", [False, True])
def test_literal_flags_and_variables_are_read(built, name, line, text, as_on_windows):
    project = built({name: text})
    if as_on_windows:
        saved = (project.root / name).read_bytes().replace(b"\n", b"\r\n")
        project.write({name: b"\xef\xbb\xbf" + saved})
    assert (project.line(), project.uncertain()) == (SHIFTED, [])
    assert project.origins()["-fvk-t-shift 30 0"] == f"{name.rpartition('/')[2]}:{line}"
    assert project.warnings() == []


CONDITIONAL = {
    "build.sh": 'X=""\nif [ -n "$1" ]; then X=-Zpr; fi\ndxc -spirv $X "$file"',
    "and.sh": 'X=\n[ -n "$1" ] && X=-Zpr\ndxc -spirv $X "$file"',
    "case.sh": 'X=\ncase $1 in\n a) X=-Zpr;;\n b) ;;\nesac\ndxc -spirv $X "$file"',
    "build.bat": 'if "%1"=="a" (set X=-Zpr) else (set X=)\ndxc -spirv %X% %file%',
    "goto.bat": "set X=\nif defined A goto go\nset X=-Zpr\n:go\ndxc -spirv %X% %file%",
    "CMakeLists.txt": "if(A)\nset(X -Zpr)\nendif()\nexecute_process(COMMAND dxc -spirv ${X} ${S})",
    "a.cmake": "add_custom_target(t COMMAND Vulkan::dxc_exe -spirv $<$<BOOL:${A}>:-Zpr> ${S})",
    "Makefile": "ifdef A\nX = -Zpr\nendif\n%.spv: %.hlsl\n\tdxc -spirv $(X) $<",
    "build.py": "run(['dxc', '-spirv', file] + (['-Zpr'] if a else []))",
}


@pytest.mark.parametrize("name", CONDITIONAL)
def test_a_flag_under_a_condition_is_uncertain(built, name):
    project = built({name: CONDITIONAL[name]})
    assert (project.line(), project.uncertain()) == ("dxc -T cs_6_6 -E main -spirv", ["-Zpr"])


@pytest.mark.parametrize(
    ("line", "uncertain"),
    [
        ('dxc -spirv -fvk-t-shift $T 0 "$f"', ["-fvk-t-shift $T 0"]),
        ('dxc -spirv $DXC_FLAGS "$f"', ["$DXC_FLAGS"]),
        ('dxc -spirv "$@" shaders/a.hlsl', ["$@"]),
        ("dxc -spirv @missing.rsp shaders/a.hlsl", ["the flags in @missing.rsp"]),
        ('dxc -spirv -T $profile -E $entry -D$name $DEFINES -I $sdk "$f" -Fo $out', []),
    ],
)
def test_what_is_not_literal_is_uncertain_if_it_could_move_something(built, line, uncertain):
    assert built({"build.sh": line}).uncertain() == uncertain


def test_a_branch_for_each_target_keeps_its_own_flags(built):
    project = built(
        {
            "build.sh": """
            if [ "$1" = vulkan ]; then flags="-spirv -fvk-t-shift 5 0"; else flags="-Zpr"; fi
            dxc $flags -I include -DLIT=1 shaders/a.hlsl
            """
        }
    )
    assert project.line(target=Target.D3D12).endswith("main -DLIT=1 -Zpr -Iinclude")
    assert project.line(target=Target.VULKAN).endswith("-spirv -DLIT=1 -fvk-t-shift 5 0 -Iinclude")


def test_each_line_that_names_a_shader_is_a_variant_of_it_alone(built):
    lines = "dxc -T ps_6_0 -DFOG=0 shaders/a.hlsl\ndxc -T ps_6_0 -DFOG=1 shaders/A.HLSL"
    project = built({"build.bat": lines, "shaders/a.hlsl": PIXEL, "shaders/b.hlsl": PIXEL})
    assert [command.variant for command in project.checked()] == ["FOG=0", "FOG=1"]
    assert project.command("shaders/b.hlsl").origins == ()


def test_a_list_of_files_names_each_of_them(built):
    project = built(
        {
            "CMakeLists.txt": """
            set(SHADERS a.hlsl c.hlsl)
            foreach(NAME IN LISTS SHADERS)
              cmake_path(GET NAME STEM STEM)
              add_custom_command(OUTPUT x COMMAND dxc -spirv ${CMAKE_SOURCE_DIR}/shaders/${NAME})
            endforeach()
            """,
            "shaders/b.hlsl": PIXEL,
        }
    )
    assert (project.targets(), project.targets("shaders/b.hlsl")) == (["vulkan"], ["d3d12"])


def test_a_script_serves_the_shaders_that_are_nearest_to_it(built):
    files = {"build.sh": "dxc -Zpr $f", "vk/tools/build.sh": "dxc -spirv $f", "vk/b.hlsl": PIXEL}
    project = built(files)
    assert project.line() == "dxc -T cs_6_6 -E main -Zpr"
    assert project.targets("vk/b.hlsl") == ["vulkan"]


def test_calls_for_unknown_files_count_only_where_they_agree(built):
    project = built({"build.sh": "dxc -spirv -Gis -T ps_6_0 $f\ndxc -spirv -Gis -Zpr $g"})
    assert (project.line(), project.uncertain()) == ("dxc -T cs_6_6 -E main -spirv -Gis", ["-Zpr"])


def test_a_script_can_choose_the_compiler(built):
    project = built({"build.sh": "slangc shaders/*.hlsl -target spirv -fvk-use-scalar-layout"})
    assert project.line().startswith("slangc ")
    assert project.line().endswith("-target spirv -fvk-use-scalar-layout")


def test_glslang_and_glslc(built):
    shader = "#version 450\nuniform sampler2D s;\nvoid main() {}"
    project = built({"build.sh": "glslc -fauto-bind-uniforms -DA $f -o $o", "a.frag": shader})
    assert project.line("a.frag").endswith("-DA -fauto-bind-uniforms")
    layout = project.report("a.frag").views[0].layout
    assert layout.invocation.arguments[0] == "glslc" and layout.certain


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CMakeLists.txt", "execute_process(COMMAND ${CMAKE_COMMAND} -E env A=1 dxc FLAGS ${S})"),
        ("build.bat", 'echo "A & B" && dxc FLAGS %file%'),
        ("Makefile", "A = $(B)\nB = $(C)\nC = -Zpr\nC = FLAGS\na: a.hlsl\n\tdxc $(A) $(file)"),
        ("Makefile", "C = FLAGS\nB := $(C)\nC = -Zpr\nB := $(B)\na: a.hlsl\n\tdxc $(B) $(file)"),
        ("build.py", "run(args=['dxc', *'FLAGS'.split(), file])"),
        ("build.py", "copy(dxc, output_path)\nrun('dxc', 'FLAGS', file)"),
    ],
    ids=["cmake -E env", "echo", "make =", "make :=", "args=", "several arguments"],
)
def test_other_ways_to_write_a_command(built, name, text):
    flags = "-spirv -T cs_6_2 -fvk-b-shift 20 0 -fvk-t-shift 30 0"
    project = built({name: text.replace("FLAGS", flags)})
    assert (project.line(), project.uncertain()) == (SHIFTED, [])


@pytest.mark.parametrize(
    "setting",
    [
        "T = 100 + 100",
        "B = 100\nT = B + 100",
        "T = 100\nT += 100",
        "T = 100\nT *= 2",
        "T = 1\ndef set_up():\n global T\n T = 2",
        "try:\n T = 1\n f()\nexcept E:\n T = 2",
    ],
)
def test_a_number_that_python_computes_is_uncertain(built, setting):
    project = built({"build.py": setting + "\nrun(f'dxc -spirv -fvk-t-shift {T} 0 {file}')"})
    assert project.line().endswith("-spirv")
    assert [flag.split()[0] for flag in project.uncertain()] == ["-fvk-t-shift"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("flags.cmake", "set(DXC_FLAGS -fvk-t-shift 30 0)"),
        ("find.sh", "find . -exec dxc -spirv -fvk-t-shift 30 0 {} ';'"),
        ("flags.py", "for c in classes:\n flags += [f'-fvk-{c}-shift', shifts[c], '0']"),
        ("build.ps1", "& $dxc -spirv -fvk-t-shift 30 0 $file"),
        ("flags.cpp", 'void f() { a.push_back(std::format("-fvk-{}-shift", c)); }'),
    ],
)
@pytest.mark.parametrize("file", ["shaders/a.hlsl", "$file"])
def test_a_shift_that_cannot_be_followed_to_a_command_is_uncertain(built, name, text, file):
    project = built({name: text, "build.sh": f"dxc -spirv {file}"})
    assert (len(project.uncertain()), project.warnings()) == (1, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("build.sh", "T=1\nread -r T\nRUN $T 0"),
        ("build.sh", "T=1\nlet T+=1\nRUN $T 0"),
        ("build.sh", "T=1\n((T+=5))\nRUN $T 0"),
        ("build.sh", "T=1\nfor ((T=0; T<3; T++)); do RUN $T 0; done"),
        ("build.sh", "T=1\nwhile read -r T; do RUN $T 0; done"),
        ("build.sh", "T=1\nwhile more; do RUN $T 0; T=2; done"),
        ("build.sh", "T=1\ntest -f a &&\n T=2\nRUN $T 0"),
        ("build.bat", "set T=1\nfor %%a in (a b) do (\nRUN !T! 0\nset T=2\n)"),
        ("build.py", "T = 1\nfor a in b:\n run(f'RUN {T} 0')\n T = 2"),
        ("build.py", "T = 1\nfor a in b:\n pass\nelse:\n T = 2\nrun(f'RUN {T} 0')"),
        ("build.py", "T = 1\nwith a() as T:\n run(f'RUN {T} 0')"),
        ("build.py", "T = 16\nrun(f'RUN {T:x} 0')"),
        ("Makefile", "ifdef A\noverride T = 1\nendif\nT = 2\nall:\n\tRUN $(T) 0"),
        ("Makefile", "ifdef A\nT = 1\nendif\nT ?= 2\nall:\n\tRUN $(T) 0"),
        ("a.cmake", 'set(T 1)\nset(T 2 CACHE STRING "")\nexecute_process(COMMAND RUN ${T} 0)'),
        (
            "a.cmake",
            "function(f)\nset(T 2 PARENT_SCOPE)\nendfunction()\nset(T 1)\nF()\n"
            "execute_process(COMMAND RUN ${T} 0)",
        ),
        ("build.bat", "set T=1\nset /a T+=1\nRUN %T% 0"),
        ("build.bat", "set T=1\nif defined A (echo a) else (set T=2)\nRUN %T% 0"),
        ("build.py", "c = ['RUN', '1', '0']\nc[-2] = '2'\nrun(c)\nrun('dxc -spirv ' + file)"),
        ("build.py", "c = []\ndef f():\n c.append('-Zpr')\nrun(['dxc', '-spirv', file, *c])"),
    ],
)
def test_a_variable_that_changes_later_is_not_literal(built, name, text):
    text = text.replace("RUN", "dxc -spirv shaders/a.hlsl -fvk-t-shift")
    project = built({name: text})
    assert project.line().endswith("-spirv") and project.uncertain()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("build.sh", "T=\nRUN ${T:-30} 0"),
        ("build.sh", "T=30\nRUN ${T:-1} 0"),
        ("build.sh", "X=-Zpr\nunset X\nRUN 30 0 $X"),
        ("build.py", "T = 1\nU = T = 30\nrun(f'RUN {T} 0')"),
        ("build.py", "with Popen('RUN 30 0') as child:\n child.wait()"),
        ("build.py", "# coding: latin-1\n# caf\xe9\nrun('RUN 30 0')"),
        ("a.cmake", "set(T 0)\nlist(PREPEND T 30)\nexecute_process(COMMAND RUN ${T})"),
        ("a.cmake", "set(T 30)\nset(T 1 PARENT_SCOPE)\nexecute_process(COMMAND RUN ${T} 0)"),
        ("a.cmake", 'set(T "30;\\\r\n0")\r\nexecute_process(COMMAND RUN ${T})'),
        ("Makefile", "override T = 30\nT = 1\nT += 2\nall:\n\tRUN $(T) 0"),
        ("Makefile", "override T = 30\noverride T += 0\nall:\n\tRUN $(T)"),
        ("Makefile", "T = 30\nall: $(shell a; b) ; @RUN $(T) 0 -Fo C:/a.spv"),
        ("Makefile", "# shifts\rT = 30\rall:\r\tRUN $(T) 0"),
    ],
)
def test_a_variable_has_the_value_that_its_language_gives_it(built, name, text):
    text = text.replace("RUN", "dxc -spirv shaders/a.hlsl -fvk-t-shift")
    project = built({name: text.encode("latin-1")})
    assert project.line().endswith("-spirv -fvk-t-shift 30 0") and not project.uncertain()


@pytest.mark.parametrize(
    "text",
    [
        "pushd shaders\nsay() { echo; }\nRUN a.hlsl\npopd",
        "(cd shaders\ncase $1 in\n a|b) echo;;\n (c) echo;;\n *) echo;;\nesac\nRUN a.hlsl)",
        "(cd tools; make)\nRUN shaders/a.hlsl",
    ],
)
def test_only_the_end_of_a_subshell_goes_back_to_its_folder(built, text):
    assert built({"build.sh": text.replace("RUN", "dxc -Zpr")}).line().endswith("-Zpr")


@pytest.mark.parametrize(
    ("line", "flags", "ending"),
    [
        ("dxc /Zpr", 'dxc = "-Zpc"', "main -Zpc"),
        ("fxc /T cs_5_0 /Zpr", 'fxc = "/Zpc"', "main /Zpc"),
        ("dxc -spirv -fvk-t-shift 3 0 /Zpr", 'dxc = "-fvk-t-shift 5 0"', "v /Zpr -fvk-t-shift 5 0"),
    ],
)
def test_a_group_replaces_a_flag_of_its_kind_in_either_spelling(built, line, flags, ending):
    toml = f'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\nflags.{flags}'
    project = built({"build.bat": f"{line} shaders/a.hlsl", "bindlens.toml": toml})
    assert project.line().endswith(ending)


def test_a_shift_in_a_comment_or_for_another_shader_is_no_doubt(built):
    script = "# -fvk-use-dx-layout\ndxc -spirv -fvk-t-shift 30 0 b.hlsl\ndxc -spirv shaders/a.hlsl"
    assert built({"build.sh": script, "a.bat": "@rem -fvk-t-shift 1 0"}).uncertain() == []


def test_shadermake_shifts_registers_even_if_its_run_is_not_found(built):
    toml = 'version = 1\ntargets = ["vulkan"]'
    project = built({"shaders/Shaders.cfg": "a.hlsl -T cs", "bindlens.toml": toml})
    assert (project.uncertain(), project.warnings()) == (["--*RegShift"], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("build.bat", 'dxc -spirv "%f%'),
        ("build.sh", "dxc -spirv -T nonsense $f"),
        ("build.sh", "dxc --version; echo dxc -spirv $f; ./get_dxc.sh -spirv $f"),
        ("build.sh", "if x; then\n" * 5000 + "dxc -spirv $f"),
        ("build.py", "def broken(:\n run('dxc -spirv ' + f)"),
        ("build.py", "x = " + "[" * 5000 + "'dxc'"),
        ("CMakeLists.txt", 'add_custom_command(COMMAND dxc "-spirv ${'),
        ("build.bat", "dxc -spirv %f%".encode("utf-16")),
        ("Makefile", b"\xff\xfe\x00dxc $($($($($("),
    ],
    ids=range(9),
)
def test_what_cannot_be_understood_is_passed_over(built, name, text):
    assert built({name: text}).line() == "dxc -T cs_6_6 -E main"


def test_variables_that_multiply_become_unknown(built):
    doubling = "X=-Zpr\n" + 'X="$X $X"\n' * 60
    branching = "".join(f'[ $a ] && Y="$Y -DA{n}"\n' for n in range(60))
    project = built({"build.sh": f"Y=\n{doubling}{branching}dxc -spirv $X $Y $file"})
    assert project.uncertain() == ["flags that vary"]
