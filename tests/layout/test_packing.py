import pytest

from bindlens.layout.packing import D3D_ROWS, SCALAR, STD140, STD430, Packer
from bindlens.program.types import Order
from program.building import build, variables


def members(packing, fields):
    struct = variables(build(f"struct S {{ {fields} }}; S s;"))["s"].type
    return Packer(packing).measure(struct, Order.COLUMN_MAJOR).members


@pytest.mark.parametrize(
    ("packing", "offsets"),
    [
        (D3D_ROWS, [4, 16, 36]),
        (SCALAR, [4, 16, 24]),
        (STD430, [16, 28, 36]),
        (STD140, [16, 32, 64]),
    ],
)
def test_offsets_that_the_compilers_give(packing, offsets):
    placed = members(packing, "float a; float3 b; float c[2]; float d;")
    assert [member.offset for member in placed] == [0, *offsets]


def test_doubt_starts_at_the_member_whose_size_is_unknown():
    placed = members(STD140, "float a; float b[N]; float c;")
    assert [member.doubt is not None for member in placed] == [False, True, True]
