"""Python scripts. They are parsed, and only the building of strings and lists is followed.

A list is kept as its items with a space on either side, so that `+` joins lists and strings alike.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence

from bindlens.workspace.builds import values
from bindlens.workspace.builds.script import Script
from bindlens.workspace.builds.values import EMPTY, Alternatives

_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[sdr]")
_BRACE_FIELD = re.compile(r"\{(\w*)(?:[!:][^{}]*)?\}")
_SAME_TEXT = {"str", "Path", "abspath", "realpath", "normpath", "quote", "list", "tuple", "sorted"}
_SAME_TEXT |= {"resolve", "absolute", "as_posix", "strip", "copy", "glob", "iglob"}
_RUNS_NOTHING = re.compile(
    r"print|log|info|debug|warn|error|write|exit|add_argument", re.IGNORECASE
)


def walk(script: Script) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as "\d"
            module = ast.parse(script.text.content.encode(errors="surrogateescape"))
    except (SyntaxError, ValueError, MemoryError):
        return
    _Walk(script).block(module.body)


class _Walk:
    def __init__(self, script: Script) -> None:
        self._script = script

    def block(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, statement: ast.stmt) -> None:
        script = self._script
        match statement:
            case ast.If(test, body, other):
                self._note_runs(test)
                with script.sometimes():
                    self.block(body)
                    script.branch(is_last=True)
                    self.block(other)
            case ast.Match(_, cases):
                with script.sometimes():
                    for case in cases:
                        self.block(case.body)
                        script.branch()
            case ast.For(target, items, body, after):
                with script.sometimes(is_loop=True):
                    self._assign(target, None)
                    if isinstance(target, ast.Name):
                        script.set_to_each(target.id, self._value(items), self._offset(target))
                    self.block(body)
                with script.sometimes():
                    self.block(after)
            case ast.While(_, body, after):
                with script.sometimes(is_loop=True):
                    self.block(body)
                with script.sometimes():
                    self.block(after)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(statement)
            case ast.Try(body, handlers, on_success, last):
                self.block([*body, *on_success])
                for handler in handlers:
                    with script.sometimes():
                        self.block(handler.body)
                self.block(last)
            case ast.With(items, body):
                for item in items:
                    self._note_runs(item.context_expr)
                    if item.optional_vars:
                        self._assign(item.optional_vars, None)
                self.block(body)
            case ast.ClassDef(body=body):
                self.block(body)
            case _:
                self._note_runs(statement)
                self._simple_statement(statement)

    def _function(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        """What it does to a variable that is not its own may or may not have happened later."""
        script, own, shared = self._script, set[str](), set[str]()
        with script.sometimes(is_local=True):
            for node in ast.walk(function):
                match node:
                    case ast.arg(name):
                        script.set(name, self._unknown(node))
                        own.add(name)
                    case ast.Name(name, ast.Store()):
                        own.add(name)
                    case ast.Global(names) | ast.Nonlocal(names):
                        shared.update(names)
            self.block(function.body)
            inside = script.variables
        for name in script.variables.keys() - (own - shared):
            if inside[name] is not script.variables[name]:
                script.set(name, values.either(script.variables[name], inside[name]))

    def _simple_statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([first, *others], value):
                self._assign(first, value)
                for target in others:
                    self._assign(target, first)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, value)
            case ast.AugAssign(target, ast.Add(), value):
                self._assign(target, ast.copy_location(ast.BinOp(target, ast.Add(), value), value))
            case ast.AugAssign(target):
                self._assign(target, None)
            case ast.Expr(
                ast.Call(ast.Attribute(target, "append" | "extend" | "insert"), [*_, one])
            ):
                longer = values.joined((self._value(target), self._list([one])))
                self._script.set(ast.unparse(target), longer)
            case ast.Expr(ast.Call(ast.Attribute(target, "remove" | "pop" | "clear"))):
                self._assign(target, None)
            case ast.Expr(ast.Call(ast.Attribute(_, "chdir"), [folder])):
                self._script.change_folder("cd", self._value(folder))

    def _assign(self, target: ast.expr, value: ast.expr | None) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for each in target.elts:
                self._assign(each, None)
        elif isinstance(target, ast.Subscript):
            self._assign(target.value, None)
        else:
            known = self._value(value) if value else self._unknown(target)
            self._script.set(ast.unparse(target), known)

    def _note_runs(self, node: ast.AST) -> None:
        """Scripts wrap `subprocess` in their own functions, so any call may run its argument."""
        match node:
            case ast.Call(function, _) if _RUNS_NOTHING.match(_name(function)):
                return
            case ast.Call(function, given, keywords) if not self._builds_text(function):
                given = given or [one.value for one in keywords if one.arg == "args"]
                folders = [self._value(one.value) for one in keywords if one.arg == "cwd"]
                before = len(self._script.calls)
                self._script.run(self._line(given), *map(self._script.resolved, folders))
                if len(self._script.calls) > before:
                    return
        for child in ast.iter_child_nodes(node):
            self._note_runs(child)

    def _line(self, arguments: Sequence[ast.expr]) -> Alternatives:
        """The first argument of a call, or all of them in one such as `run("dxc", "-spirv")`."""
        words = (one.value for one in arguments[1:] if isinstance(one, ast.Constant))
        has_flags = any(str(word).startswith("-") for word in words)
        return self._list(arguments if has_flags else arguments[:1])

    def _builds_text(self, function: ast.expr) -> bool:
        return _name(function) in {*_SAME_TEXT, "join", "split", "format", "extend", "len"}

    def _value(self, node: ast.expr) -> Alternatives:
        match node:
            case ast.Constant(str() | int() as constant):
                return self._literal(str(constant).replace("\n", " "), node)
            case ast.JoinedStr(parts):
                return values.joined(map(self._value, parts))
            case ast.FormattedValue(inner, format_spec=None) | ast.Starred(inner):
                return self._value(inner)
            case ast.List(items) | ast.Tuple(items):
                return self._list(items)
            case ast.IfExp(_, one, other):
                return values.either(self._value(one), self._value(other))
            case ast.BinOp(left, ast.Add(), right):
                whole = values.joined((self._value(left), self._value(right)))
                is_sum = any(values.text_of(one).isdigit() for one in whole)
                return self._unknown(node) if is_sum else whole
            case ast.BinOp(left, ast.Div(), right):
                return self._path([left, right])
            case ast.BinOp(ast.Constant(str(template)) as left, ast.Mod(), right):
                fields = right.elts if isinstance(right, ast.Tuple) else [right]
                return self._formatted(left, _PERCENT_FIELD.split(template), fields, [])
            case ast.Name("__file__"):
                return self._literal(values.mask_path(self._script.text.path), node)
            case ast.Attribute(inner, "parent"):
                return self._parent(inner)
            case ast.Name() | ast.Attribute():
                name = ast.unparse(node)
                return self._script.get(name, name, self._offset(node))
            case ast.Call():
                return self._result(node)
        return self._unknown(node)

    def _result(self, call: ast.Call) -> Alternatives:
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        match _name(call.func), owner, call.args:
            case "format", ast.Constant(str(template)) as start, fields:
                return self._formatted(start, _BRACE_FIELD.split(template), fields, call.keywords)
            case "join", ast.Constant(" "), [items]:
                return self._value(items)
            case "join", ast.Attribute(_, "path") | ast.Name("path"), parts:
                return self._path(parts)
            case ("split", ast.Name("shlex"), [text]) | ("split", ast.expr() as text, []):
                return self._list([text])
            case "dirname", _, [path]:
                return self._parent(path)
            case "glob" | "rglob" as how, ast.expr() as folder, [name] if _name(folder) != "glob":
                return self._path([folder, name], "/**/" if how == "rglob" else "/")
            case (how, _, [same]) | (how, ast.expr() as same, []) if how in _SAME_TEXT:
                return self._value(same)
        return self._unknown(call)

    def _formatted(
        self,
        start: ast.expr,
        pieces: Sequence[str | None],
        fields: Sequence[ast.expr],
        keywords: Sequence[ast.keyword],
    ) -> Alternatives:
        """`pieces` are the template's plain text and the names of its fields, by turns."""
        by_name = {str(at): field for at, field in enumerate(fields)}
        by_name |= {str(keyword.arg): keyword.value for keyword in keywords}
        parts = []
        for at, piece in enumerate(pieces):
            if at % 2 == 0:
                parts.append(self._literal(piece or "", start))
            elif field := by_name.get(piece or str(at // 2)):
                parts.append(self._value(field))
            else:
                parts.append(self._script.unknown(piece or "", self._offset(start)))
        return values.joined(parts)

    def _list(self, items: Sequence[ast.expr]) -> Alternatives:
        parts = [EMPTY]
        for item in items:
            space = self._literal(" ", item)
            parts += space, self._value(item), space
        return values.joined(parts)

    def _path(self, names: Sequence[ast.expr], slash: str = "/") -> Alternatives:
        parts = (part for one in names for part in (self._literal(slash, one), self._value(one)))
        return values.joined(list(parts)[1:])

    def _parent(self, path: ast.expr) -> Alternatives:
        return values.joined((self._value(path), self._literal("/..", path)))

    def _literal(self, text: str, node: ast.expr) -> Alternatives:
        return values.literal(text, self._script.text.path, node.lineno - 1)

    def _unknown(self, node: ast.expr | ast.arg) -> Alternatives:
        return self._script.unknown(ast.unparse(node)[:80], self._offset(node))

    def _offset(self, node: ast.expr | ast.arg) -> int:
        return self._script.text.offset(node.lineno - 1, 0)


def _name(node: ast.expr) -> str:
    """The last part of a dotted name."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
