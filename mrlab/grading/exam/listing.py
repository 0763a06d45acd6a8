"""The code that a paper prints: a job's steps, and all that they use from their files.

Comments, docstrings and annotations are left out, because they may hold an answer.
"""

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from mrlab.engine.runtime.binding import name_of
from mrlab.errors import CourseError
from mrlab.grading.exam.question import Code

_DEFINITIONS = ast.FunctionDef, ast.ClassDef


@cache
def listing(*steps: Any) -> Code:
    texts = [ast.unparse(statement) for step in steps for statement in _statements_for(step)]
    return Code("\n\n".join(text.replace("\n\n", "\n") for text in dict.fromkeys(texts)))


def _statements_for(step: Any) -> list[ast.stmt]:
    """Find the statement that defines a step, and those that set the names which it uses."""
    source, line = _source_of(step)
    statements = _Bare().visit(ast.parse(source)).body
    needed = [next(each for each in statements if line <= each.end_lineno)]
    for statement in needed:  # the list grows while we go through it
        used = _globals_used(statement)
        needed += [s for s in statements if s not in needed and used & set(_names_set(s))]
    return [statement for statement in statements if statement in needed]


def _source_of(step: Any) -> tuple[str, int]:
    """Return the text of a step's file, and the number of the step's first line."""
    if inspect.isclass(step) or (inspect.isfunction(step) and not step.__closure__):
        with suppress(OSError):  # a class that was made by a call has no source
            lines, index = inspect.findsource(step)
            return "".join(lines), index + 1
    raise CourseError(
        f"A paper cannot show the code of {name_of(step)}. Write it as a plain function or class "
        "at the top level of a Python file."
    )


def _globals_used(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    used = {name.id for name in names}
    if isinstance(statement, ast.FunctionDef):
        used -= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        used -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return used | {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _names_set(node: ast.AST) -> Iterator[str]:
    """Yield the names that a statement defines, or changes as `table[0] = 1` and `a.add(1)` do."""
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
        if isinstance(node.ctx, ast.Store):
            yield _first_name(node)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        if isinstance(node.value.func, ast.Attribute):
            yield _first_name(node.value.func)
    elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple | ast.List):
        for child in ast.iter_child_nodes(node):
            yield from _names_set(child)


def _first_name(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


class _Bare(ast.NodeTransformer):
    """Removes docstrings, the annotations of functions, and what a file does as a script."""

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_If(self, node: ast.If) -> ast.AST | None:
        if ast.unparse(node.test) == "__name__ == '__main__'":
            return None
        return self.generic_visit(node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        return super().generic_visit(node)
