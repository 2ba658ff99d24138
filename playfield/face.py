"""What the single, vector and PettingZoo faces have in common."""

from collections.abc import Mapping
from typing import Any, ClassVar

from playfield.batch import Batch
from playfield.game import Game, Outcome
from playfield.params import refused
from playfield.window import Window

RENDER_MODES = ["human", "rgb_array", "ansi"]


def metadata(render_fps: int, **more: Any) -> dict[str, Any]:
    """The `metadata` of a game's environment class."""
    return {"render_modes": RENDER_MODES, "render_fps": render_fps, **more}


class Face:
    """Holds a batch and draws it. A game's subclass names its `game_class` and its `metadata`."""

    game_class: ClassVar[type[Game]]
    batch_class: ClassVar[type[Batch]] = Batch
    metadata: dict[str, Any]
    render_mode: str | None

    def _open(self, params: Mapping[str, Any], render_mode: str | None, **batch_arguments: Any) -> None:
        modes = self.metadata["render_modes"]
        if render_mode is not None and render_mode not in modes:
            raise refused("render_mode", f"None or one of {modes}", render_mode)
        self.render_mode = render_mode
        self.metadata = dict(self.metadata)
        self.batch = self.batch_class(self.game_class.from_params(params), **batch_arguments)
        self.window = Window(self.game.name)

    @property
    def game(self) -> Game:
        return self.batch.game

    def draw(self, mode: str, index: int = 0) -> Any:
        """Render in any mode, whatever `render_mode` is."""
        state = self.batch.state(index)
        if mode == "human":
            return self.window.show(lambda: self.game.picture(state), self.metadata["render_fps"])
        if mode not in self.metadata["render_modes"]:
            raise refused("the render mode", f"one of {self.metadata['render_modes']}", mode)
        return self.game.text(state) if mode == "ansi" else self.game.picture(state)

    def render(self) -> Any:
        if self.render_mode == "human":  # Each reset and step has shown itself already.
            return self.window.poll()
        return None if self.render_mode is None else self.draw(self.render_mode)

    def close(self) -> None:
        self.window.close()
        self.batch.close()


class OneGameFace(Face):
    """The methods of a face over a single game."""

    def empty_action(self) -> Any:
        """The action that does nothing."""
        return self.game.empty_action()

    def action_masks(self) -> Any:
        """1 for each action that would be legal now, if taken alone."""
        return self.batch.masks(0)

    def get_state(self) -> bytes:
        """A snapshot of the game, its random stream included."""
        return self.batch.save()

    def set_state(self, state: bytes, seed: int | None = None) -> None:
        """Go back to a snapshot. A `seed` redraws the game's future, so that a planner cannot see it."""
        self.batch.load((state,), (seed,))
        self._restored()

    def random_action(self) -> Any:
        """An action drawn among the legal ones. `action_space.seed()` seeds the draws."""
        space = self.game.action_space
        return (
            self.game.random_action(self.action_masks(), space.np_random) if self.game.kernels.mask else space.sample()
        )

    def outcome(self, seat: int | str = 0) -> Outcome | None:
        """How the game ended for you, or None while it goes on. If you play several seats, name one, or number it."""
        agents = self.game.agents
        seat = agents.index(seat) if seat in agents else seat
        if isinstance(seat, str) or seat not in range(len(agents) or 1):
            raise refused("seat", f"one of {list(agents)} or its number" if agents else "0", seat)
        state = self.batch.state()
        return self.game.outcome(state, seat) if state.clock.terminated or state.clock.truncated else None

    def _restored(self) -> None:
        """Bring whatever the face keeps beside the state up to date with it."""
