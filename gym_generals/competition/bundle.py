"""The source of some of our functions and of all that they reach, as modules that need neither Numba nor the engine.

Kernels are plain Python, so an exported bot runs the very code that plays here, less its decorators.
"""

import ast
import functools
import importlib
import inspect
import symtable
from collections import defaultdict
from collections.abc import Iterable, Iterator

_OURS = ("gym_generals", "playfield")
_DECORATORS = ("@kernel", "@inline")
_HEADER = "from __future__ import annotations\n"  # so that a name in an annotation need not be there


def sources(module: str, names: Iterable[str]) -> dict[str, str]:
    """By its path, the text of each file that these names of the module need."""
    kept: dict[str, set[tuple[int, str]]] = defaultdict(set)  # by module, each statement with its line
    wanted = [(module, name) for name in names]
    for home, name in wanted:
        found = _top_level(home).get(name)  # None for a built-in
        if found is None:
            continue
        if isinstance(found, ast.Import | ast.ImportFrom):
            text, needs = _import(name, found)
        else:
            text = _text(home, found)
            needs = [(home, each) for each in _globals_in(symtable.symtable(_HEADER + text, home, "exec"))]
        kept[home].add((found.lineno, text))
        wanted += [each for each in needs if each not in wanted]
    files = {f"{package}/__init__.py": "" for home in kept for package in _folders(home)}
    for home, parts in kept.items():
        ending = "/__init__.py" if hasattr(importlib.import_module(home), "__path__") else ".py"
        files[home.replace(".", "/") + ending] = _HEADER + "".join(f"{text}\n" for _, text in sorted(parts))
    return files


@functools.cache
def _source(module: str) -> str:
    return inspect.getsource(importlib.import_module(module))


@functools.cache
def _top_level(module: str) -> dict[str, ast.stmt]:
    """The statement that binds each of the module's names."""
    bound: dict[str, ast.stmt] = {}
    for statement in ast.parse(_source(module)).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            bound[statement.name] = statement
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            bound |= {each.asname or each.name: statement for each in statement.names}
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            bound |= {node.id: statement for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}
    return bound


def _import(name: str, statement: ast.Import | ast.ImportFrom) -> tuple[str, list[tuple[str, str]]]:
    """The line that imports this one name, and where in our own modules it is then needed."""
    alias = next(each for each in statement.names if (each.asname or each.name) == name)
    if isinstance(statement, ast.Import):
        return f"import {ast.unparse(alias)}", []
    origin = str(statement.module)
    return f"from {origin} import {ast.unparse(alias)}", [(origin, alias.name)] * origin.startswith(_OURS)


def _text(module: str, statement: ast.stmt) -> str:
    decorators = getattr(statement, "decorator_list", None)
    first = decorators[0].lineno if decorators else statement.lineno
    lines = _source(module).splitlines()[first - 1 : statement.end_lineno]
    return "\n\n" * (decorators is not None) + "\n".join(line for line in lines if line not in _DECORATORS)


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced())
    for inner in table.get_children():
        yield from _globals_in(inner)


def _folders(module: str) -> list[str]:
    parts = module.split(".")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]
