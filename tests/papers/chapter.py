"""The functions that a chapter defines in its cells, without running its experiments."""

import ast
from types import SimpleNamespace

import nbformat

from lrs.compendium.plan import pick, source


def definitions(number):
    """The chapter's imports, functions and constants."""
    names = {}
    for cell in nbformat.read(source(*pick([number])), as_version=4).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            constant = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
            if constant or isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
                exec(ast.unparse(node), names)
    return SimpleNamespace(**names)
