"""A lesson that writes out a job of mrlab.examples must have the same code."""

import ast
from pathlib import Path

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from mrlab import examples
from mrlab.cli.lessons import lessons
from tests.test_course import code_cells


class Bare(ast.NodeTransformer):
    """Lessons leave out annotations and docstrings."""

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        return ast.Assign([node.target], node.value, lineno=0) if node.value else node

    def visit_FunctionDef(self, node):
        node.returns = None
        node.body = node.body[bool(ast.get_docstring(node)) :]
        return self.generic_visit(node)

    def visit_ClassDef(self, node):
        return self.visit_FunctionDef(node)


def definitions(source):
    for node in Bare().visit(ast.parse(source)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, ast.unparse(node)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield node.targets[0].id, ast.unparse(node)


FINISHED = {}
for module in Path(examples.__file__).parent.glob("[a-z]*.py"):
    for name, code in definitions(module.read_text(encoding="utf-8")):
        FINISHED.setdefault(name, []).append(code)


@pytest.mark.parametrize("lesson", lessons()[1:], ids=lambda path: path.name)
def test_a_lesson_agrees_with_the_examples(lesson):
    as_python = TransformerManager().transform_cell  # for the magics
    source = "\n".join(as_python("".join(cell["source"])) for cell in code_cells(lesson))
    shared = [(name, code) for name, code in definitions(source) if name in FINISHED]
    assert [code for name, code in shared if code not in FINISHED[name]] == []
    assert shared or lesson.stem in ("02-splits", "07-bytes", "12-testing", "20-hive", "21-pig")
