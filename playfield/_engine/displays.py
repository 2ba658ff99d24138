"""Nested dicts that every step builds anew. One generated expression does that more quickly than a loop."""

from collections.abc import Callable
from typing import Any


def display(parameters: str, tree: Any) -> Callable[..., Any]:
    """A function of `parameters` that builds the dicts of `tree`, as `dataclasses` writes an `__init__`.

    A leaf is an expression and the values for its braces, such as `("{}.copy()", array)`. Keys and values reach the
    function as variables, so nothing of a user's becomes code.
    """
    variables: dict[str, Any] = {}

    def named(value: Any) -> str:
        variables[name := f"_{len(variables)}"] = value
        return name

    def source(node: Any) -> str:
        if isinstance(node, dict):
            return "{" + ", ".join(f"{named(key)}: {source(inner)}" for key, inner in node.items()) + "}"
        return node[0].format(*map(named, node[1:]))

    return eval(f"lambda {parameters}: {source(tree)}", variables)


def mapped(tree: Any, leaf: Callable[[Any], Any]) -> Any:
    """The same nested dicts, with `leaf` of each value."""
    return {key: mapped(inner, leaf) for key, inner in tree.items()} if isinstance(tree, dict) else leaf(tree)
