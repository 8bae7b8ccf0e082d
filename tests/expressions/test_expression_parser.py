"""The one parser, and the agreement of the three evaluators that stand on it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens.expressions import tree
from bindlens.expressions.arithmetic import Unsigned, literal
from bindlens.expressions.parser import parse
from fixture import layout


def shown(node):
    """The tree with every grouping written out."""
    match node:
        case tree.Literal(text):
            return text
        case tree.Name(name, owner, arguments):
            before = shown(owner) + ("." if type(node) is tree.Member else "::") if owner else ""
            return before + name + ("" if arguments is None else f"<{listed(arguments)}>")
        case tree.Call(callee, arguments):
            return f"{shown(callee)}({listed(arguments)})"
    symbol = getattr(node, "operator", "")
    return f"{type(node).__name__}{symbol}[{listed(node.children())}]"


def listed(nodes):
    return " ".join(map(shown, nodes))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - b - c * d", "Binary-[Binary-[a b] Binary*[c d]]"),
        ("a || b ^^ c && d", "Binary||[a Binary^^[b Binary&&[c d]]]"),
        ("a = b += c ? d : e, f", "Binary,[Assign[a Assign+[b Conditional[c d e]]] f]"),
        ("-a[1]++", "Unary-[Assign+[Index[a 1] 1]]"),
        ("A<B<C<1>>>", "A<B<C<1>>>"),
        ("A<8 >> 1, (N > 2)>::B", "A<Binary>>[8 1] Binary>[N 2]>::B"),
        ("b.Load<S>(0)", "b.Load<S>(0)"),
        ("f(a < b, c > -1)", "f(Binary<[a b] Binary>[c Unary-[1]])"),
        ("a < b && c > (d)", "Binary&&[Binary<[a b] Binary>[c d]]"),
        ("a < b >> c", "Binary<[a Binary>>[b c]]"),
        ("(T)x + 1", "Binary+[Cast[T x] 1]"),
        ("(T)-x", "Binary-[T x]"),
        ("(int)-x", "Cast[int Unary-[x]]"),
        ("(const unsigned int).5", "Cast[Unaryunsigned[int] .5]"),
        ("Ptr<T*>", "Ptr<Unary*[T]>"),
        ("::n::x.y", "::n::x.y"),
        ("0.5f.xx", "0.5f.xx"),
        ('{"a" "b", 1.#INF,}', 'Braces["a" "b" 1.#INF]'),
    ],
)
def test_grouping(text, expected):
    assert shown(parse(text)) == expected


@pytest.mark.parametrize("text", ["", "a +", "(a", "a b", "f(,)", "a ? b", "A<1 +>", "(" * 10_000])
def test_what_is_no_expression(text):
    assert parse(text) is None


def test_a_long_run_of_comparisons_is_read():
    assert len(parse(" < ".join(["a"] * 9_000)).chain()) == 8_999


def test_literals():
    values = [literal(text) for text in ("010", "0X1f", "0b11", "7u", "1e2f", ".5h", "'a'", "1q")]
    assert values == [8, 31, 3, 7, 100.0, 0.5, 97, None]
    assert [type(value) for value in values[2:5]] == [int, Unsigned, float]


OPERATORS = st.sampled_from([*"+-*&|^<>", "<=", "==", "!=", "&&", "||"])
EXPRESSIONS = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: (
        st.builds("{} {} {}".format, inner, OPERATORS, inner)
        | st.builds("{}({})".format, st.sampled_from(["", " -", "!", "~"]), inner)
        | st.builds("({}) {} 3".format, inner, st.sampled_from(["/", "%", "<<", ">>"])).map(
            "({})".format
        )
        | st.builds("({} ? {} : {})".format, inner, inner, inner)
    ),
    max_leaves=6,
)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(EXPRESSIONS)
def test_constants_directives_and_bodies_agree(expression):
    text = """
        //- a.hlsl: dxc -T ps_6_0
        Buffer<float> sized[((%(e)s) & 63) + 1], used;
        #if ((%(e)s) & 63) + 1 == %(n)s
        Buffer<float> declared;
        #endif
        float main() : SV_Target { int x = %(e)s; return (x & 63) + 1 == %(n)s ? used[0] : 0; }
    """
    length = layout(text % {"e": expression, "n": 0}).bindings[0].count
    laid_out = layout(text % {"e": expression, "n": length})
    placed = {binding.name: binding.index for binding in laid_out.bindings}
    assert "declared" in placed
    assert placed["used"] == 0
