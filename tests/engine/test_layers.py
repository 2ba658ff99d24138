"""Who may import whom. Imports inside functions count too; those for type checking alone do not."""

import ast
import graphlib
import importlib
import re

import pytest
from support import PACKAGES, ROOT

# From the top down. Neighbours in one string may use each other, as long as no modules make a circle.
LAYERS = ["__init__ __main__", "plugin testing", "cli", "bench", "suite", "evaluate learn", "replay", "players", "text"]
LAYERS += ["envs", "render kernels", "_engine", "_util"]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
PRIVATE_APIS = r"numba\.(core|np|cpython)|llvmlite"


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


FILES = {
    module_name(path): path
    for package in ("playfield", *PACKAGES)
    for path in sorted(ROOT.glob(f"{package}/**/*.py"))
    if path.name != "setup.py" and path.parent.name != "alias"
}


def imports_in(node):
    """Pairs of a module and the name that is taken from it, if any."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, None) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from ((node.module, alias.name) for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child)


TREES = {name: ast.parse(path.read_text("utf-8")) for name, path in FILES.items()}
IMPORTS = {name: list(imports_in(tree)) for name, tree in TREES.items()}
USES = {
    name: {f"{module}.{each}" if f"{module}.{each}" in FILES else module for module, each in found}
    for name, found in IMPORTS.items()
}


def inside(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def depth(module):
    return DEPTH[[*module.split("."), "__init__"][1]]


def test_no_imports_run_in_a_circle():
    graphlib.TopologicalSorter({name: used & FILES.keys() - {name} for name, used in USES.items()}).prepare()


def test_the_engines_imports_run_down_its_layers_and_reach_no_game():
    pairs = [(name, used) for name in FILES if inside(name, "playfield") for used in USES[name]]
    assert [pair for pair in pairs if inside(pair[1], *PACKAGES)] == []
    ours = [(name, used) for name, used in pairs if inside(used, "playfield")]
    assert ours and [(name, used) for name, used in ours if depth(used) < depth(name)] == []


def is_public(module, name):
    if module == "playfield" and f"playfield.{name}" in FILES:
        module, name = f"playfield.{name}", None
    found = importlib.import_module(module)
    return module.count(".") <= 1 and "._" not in module and (name is None or name in found.__all__)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_game_uses_the_public_engine_alone_and_no_other_game(package):
    used = [(name, *each) for name in FILES if inside(name, package) for each in IMPORTS[name]]
    assert [each for each in used if inside(each[1], *set(PACKAGES) - {package})] == []
    ours = [each for each in used if inside(each[1], "playfield")]
    assert ours and [each for each in ours if not is_public(*each[1:])] == []
    reaches = re.compile(r"\b(?:batch|super\(\))\._(?!_)")
    assert [name for name in FILES if inside(name, package) and reaches.search(FILES[name].read_text("utf-8"))] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_a_games_rules_import_no_api(package):
    rules = [name for name in FILES if re.fullmatch(rf"{package}\.(.*\.)?(rules|state|observe|bots)", name)]
    apis = ("gymnasium", "pettingzoo", "pygame", "torch", "playfield.cli", "playfield.replay")
    assert rules and [(name, used) for name in rules for used in USES[name] if inside(used, *apis)] == []


def test_numbas_private_parts_are_used_in_one_package():
    users = {name for name, used in USES.items() if any(re.match(PRIVATE_APIS, each) for each in used)}
    ours = {name for name in FILES if name.startswith("playfield._engine.numba_internals")}
    assert users == {*ours, "pyboyenv.foreign"}


def test_the_reference_has_every_public_module_and_each_of_its_names_explains_itself():
    facades = [name for name in FILES if re.fullmatch(r"playfield(\.[a-z]+)?", name) and name != "playfield.bench"]
    listed = re.findall(r"^::: (.*)", (ROOT / "docs/reference.md").read_text("utf-8"), re.MULTILINE)
    assert set(facades) <= set(listed)
    public = set()
    for facade in facades:
        names = importlib.import_module(facade).__all__
        imports = [node for node in ast.walk(TREES[facade]) if isinstance(node, ast.ImportFrom)]
        homes = {alias.name: node.module for node in imports for alias in node.names}
        public |= {
            node for name in names for node in TREES[homes.get(name, facade)].body if getattr(node, "name", "") == name
        }
    assert (
        {node.name for node in public if not ast.get_docstring(node)} <= {"do_nothing"} < {node.name for node in public}
    )
