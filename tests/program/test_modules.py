import os

from bindlens.source.expansion import TroubleKind
from program.building import build, types, variables, written


def test_imports_are_breadth_first_and_cycles_end():
    files = {
        "a.slang": "import deep.c_d; import main; float a;",
        "b.slang": "float b;",
        "deep/c-d.slang": "float c;",
    }
    program = build('import a; import "b"; float own;', files=files)
    assert list(variables(program)) == ["own", "a", "b", "c"]
    assert written(program, program.reached_by[program.modules[-1].path]) == "a"


def test_an_included_file_joins_its_module_one_level_down():
    files = {"part.slang": "implementing main; float inner;"}
    (module,) = build("module main; __include part; float outer;", files=files).modules
    outer, (inner,) = module.tree
    assert (outer.name, inner.name) == ("outer", "inner")


def test_an_implementing_file_is_laid_out_in_its_module():
    files = {"whole.slang": "module whole; __include main; float first;"}
    (module,) = build("implementing whole; float second;", files=files).modules
    assert os.path.basename(module.path) == "whole.slang"
    assert [variable.name for variable in module.variables] == ["first", "second"]


def test_a_name_means_the_definition_that_the_module_can_see():
    files = {
        "a.slang": "import hidden; __exported import shown;",
        "hidden.slang": "struct S { int wrong; }",
        "shown.slang": "struct S { int right; }",
    }
    assert types("import a; S s;", files=files) == {"s": "{int right}"}


def test_a_missing_module_is_a_trouble_at_its_name():
    program = build("import a; float x;", files={"a.slang": "import gone;"})
    (trouble,) = program.troubles
    assert trouble.kind is TroubleKind.MISSING_MODULE
    assert (written(program, trouble.location), written(program, trouble.via)) == ("gone", "a")
    assert list(variables(program)) == ["x"]


def test_an_include_may_stand_inside_a_declaration():
    files = {"fields.h": "float b;\n"}
    assert types('struct S {\nint a;\n#include "fields.h"\n};\nS s;', files=files) == {
        "s": "{int a; float b}"
    }
