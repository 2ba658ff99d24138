"""What a pickled environment holds: plain data and the user's own objects. `docs/formats.md` describes it."""

from typing import Any

from gymnasium import Space, spaces

VERSION = 3  # Version 1 is the environment's `__dict__`. Version 2 differs in what `stored_params` migrates.
_REBUILT = ("batch", "window", "_bound")


def stored(env: Any) -> dict[str, Any]:
    """What `bind` makes is left out, unless the user has replaced it."""
    made = {name for name, value in env._bound.items() if name.startswith("_") or vars(env).get(name) is value}
    sampled = ["game", *(name for name in ("action_space", "action_spaces") if name in vars(env))]
    return {
        "version": VERSION,
        "batch": env.batch.to_pickle(),
        "attributes": {name: value for name, value in vars(env).items() if name not in {*made, *_REBUILT}},
        "draws": {name: [part.np_random.bit_generator.state for part in _parts(env, name)] for name in sampled},
    }


def restore(env: Any, state: dict[str, Any]) -> None:
    if "attributes" not in state:
        state = {"version": 1, "batch": state["batch"], "attributes": state}
    elif state["version"] not in range(2, VERSION + 1):
        raise ValueError(
            f"the pickle has version {state['version']!r} and this release reads {VERSION}: upgrade Playfield"
        )
    attributes = {name: value for name, value in state["attributes"].items() if name not in _REBUILT}
    batch = state["batch"] if state["version"] == 1 else env.batch_class.from_pickle(env.game_class, state["batch"])
    vars(env).update(attributes)
    env.attach(batch)
    if batch.started:
        env.on_restore()
    vars(env).update({name: value for name, value in attributes.items() if name[0] != "_" or name not in env._bound})
    for name, draws in state.get("draws", {}).items():
        for part, each in zip(_parts(env, name), draws, strict=True):
            part.np_random.bit_generator.state = each


def _parts(env: Any, name: str) -> list[Space[Any]]:
    """The action spaces under an attribute, and those inside them. Each has its own generator."""
    found = env.batch.front.action_space if name == "game" else getattr(env, name)
    parts = list(found.values()) if isinstance(found, dict) else [found]
    for part in parts:
        parts += part.spaces.values() if isinstance(part, spaces.Dict) else ()
    return parts
