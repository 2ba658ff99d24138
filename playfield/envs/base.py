"""What the single, vector and PettingZoo classes have in common."""

import dataclasses
import importlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from gymnasium import Space, spaces

from playfield._engine.batch import Batch
from playfield._engine.callers import one_caller
from playfield._engine.candidates import CANDIDATES
from playfield._engine.game import Game, Outcome
from playfield._engine.layout import Array
from playfield._engine.notes import Note
from playfield._engine.outputs import JointView, vector_space
from playfield._util.attributes import settle
from playfield._util.params import integer, refused
from playfield.envs import pickles, settings
from playfield.render.window import Window

RENDER_MODES = ["human", "rgb_array", "ansi"]


def metadata(render_fps: int, **more: Any) -> dict[str, Any]:
    """The `metadata` of a game's environment class."""
    return {"render_modes": RENDER_MODES, "render_fps": render_fps, **more}


def planning() -> Any:
    """Forks seat players, and players are made of environments, so this is imported on first use."""
    return importlib.import_module("playfield.players.forks")


class EnvBase:
    """Holds a batch and draws it. A game's subclass names its `game_class` and its `metadata`.

    Each parameter is an attribute. A value that is assigned to it holds from the next reset on.
    """

    game_class: ClassVar[type[Game]]
    batch_class: ClassVar[type[Batch]] = Batch
    mask_in_info_by_default: ClassVar[bool] = False
    metadata: dict[str, Any]
    render_mode: str | None
    batch: Batch
    window: Window

    def __init_subclass__(cls, **named: Any) -> None:
        super().__init_subclass__(**named)
        if hasattr(cls, "game_class"):
            fields = (field.name for field in dataclasses.fields(cls.game_class.config_class))
            for name in (*fields, *cls.game_class.other_parameters):
                if not hasattr(cls, name):
                    setattr(cls, name, settings.Parameter(name))

    def __setattr__(self, name: str, value: Any) -> None:
        own = vars(self)
        is_new = name not in own and name[0] != "_"
        if not ("_bound" in own and (is_new or name in settings.FIXED) and settings.assign(self.batch, name, value)):
            super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return pickles.stored(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        pickles.restore(self, state)

    def open_batch(self, params: Mapping[str, Any], render_mode: str | None, **batch_arguments: Any) -> None:
        """What a constructor does: check the parameters, make the batch, and `attach` it."""
        modes = self.metadata["render_modes"]
        if render_mode is not None and render_mode not in modes:
            raise refused("render_mode", f"None or one of {modes}", render_mode)
        self.render_mode, self.metadata = render_mode, dict(self.metadata)
        params = dict(params)
        masks, flat = params.pop("mask_in_info", None), params.get("flat")
        form = flat.strip().lower() if isinstance(flat, str) else None
        if form not in (None, "vector", "bytes", CANDIDATES):
            raise refused("flat", 'True, False, "vector", "bytes" or "candidates"', flat)
        if form:
            params["flat"] = self.game_class.compact_flat
        vector = form == "vector"
        game = self.game_class.from_params(params)
        if masks is None and game.kernels.mask and (vector or self.mask_in_info_by_default):
            masks = True
        forms = {"vector": vector, "candidates": form == CANDIDATES}
        self.attach(self.batch_class(game, mask_in_info=masks, **forms, **batch_arguments))

    def attach(self, batch: Batch) -> None:
        """Take this batch, or the same one after `replace_game`, and `bind` to it."""
        own = vars(self)
        earlier = own.pop("_bound", {})
        own.update(batch=batch, window=own.get("window") or Window(batch.game.name))
        others = {name: value for name, value in own.items() if name not in earlier}
        self.bind()
        own["_bound"] = {name: value for name, value in own.items() if name not in others or value is not others[name]}
        settle(self)

    def bind(self) -> None:
        """A hook: set the attributes that follow from the batch, such as the spaces. A pickle need not hold them."""

    def on_restore(self) -> None:
        """A hook: the state has been replaced, so bring whatever is kept beside it up to date."""

    @property
    def game(self) -> Game:
        return self.batch.game

    def observed_space(self, space: Any) -> Space[Any]:
        """One seat's observation space as the caller gets it: a single vector under `flat="vector"`."""
        if not self.batch.settings["vector"]:
            return space
        if not (vector := vector_space(space)).is_bounded():
            raise ValueError('flat="vector" needs a bounded observation space')
        return vector

    def game_observation_space(self) -> Space[Any]:
        """The same for the whole game, which has a `Dict` of seats if the caller plays several."""
        space: Any = self.batch.front.observation_space
        if self.game.agents and self.batch.settings["vector"]:
            return spaces.Dict([(agent, self.observed_space(space[agent])) for agent in self.game.agents])
        return space if self.game.agents else self.observed_space(space)

    def reset_batch(self, seeds: Sequence[int | None], options: Any, chosen: Array | None = None) -> Any:
        """Start games with the caller's `options`, which may change parameters. Returns the observation buffers."""
        options, params = settings.split_options(self.batch, options)
        return self.batch.reset(seeds, options, chosen, params)

    def draw(self, mode: str, index: int = 0) -> Any:
        """Render in any mode, whatever `render_mode` is."""
        state, game = self.batch.state(index), self.batch.game_at(index)
        if mode == "human":
            return self.window.show(lambda: game.picture(state), self.metadata["render_fps"])
        if mode not in self.metadata["render_modes"]:
            raise refused("the render mode", f"one of {self.metadata['render_modes']}", mode)
        return game.text(state) if mode == "ansi" else game.picture(state)

    def render(self) -> Any:
        if self.render_mode == "human":  # Each reset and step has shown itself already.
            return self.window.poll()
        return None if self.render_mode is None else self.draw(self.render_mode)

    def close(self) -> None:
        self.window.close()
        self.batch.close()

    @one_caller
    def fork(
        self,
        num_envs: int | None = None,
        *,
        seed: int | None = None,
        reveal: bool = False,
        opponents: Any = None,
        out: Any = None,
        agent: str | None = None,
        index: int | None = None,
        num_threads: int | None = None,
    ) -> Any:
        """A native batch of copies of this position, with autoreset disabled. The game itself stays as it is.

        Each copy draws its own future, and its own world among those that look the same from your seat. `reveal` keeps
        the true world, and without a `seed` the true future too. `out` is an earlier fork, to be filled again.
        If you play several seats, name the `agent` whose view counts. Of a batch, give the game's `index`.
        """
        agents, size = list(getattr(self, "possible_agents", self.game.agents)), self.batch.size
        if agent not in agents and (agent is not None or (agents and not (reveal and opponents is None))):
            raise refused("agent", f"one of {agents}, whose view the copies share" if agents else "None here", agent)
        index = 0 if index is None and size == 1 else integer(0, size - 1)("index", index)
        position = planning().Position(self.batch, 0 if agent is None else agents.index(agent), index)
        return position.fork(num_envs, seed=seed, reveal=reveal, opponents=opponents, out=out, num_threads=num_threads)

    def outcome_at(self, index: int, seat: int | str = 0) -> Outcome | None:
        game = self.batch.game_at(index)
        seat = game.agents.index(seat) if seat in game.agents else seat
        if isinstance(seat, str) or seat not in range(len(game.agents) or 1):
            raise refused("seat", f"one of {list(game.agents)} or its number" if game.agents else "0", seat)
        state = self.batch.state(index)
        return game.outcome(state, seat) if state.clock.terminated or state.clock.truncated else None


class EverySeatEnvBase(EnvBase):
    """What a central critic reads where the caller plays every seat. A game may override both with its own world."""

    def bind(self) -> None:
        super().bind()
        self._joint_view = JointView(self.game)

    @property
    def state_space(self) -> spaces.Box:
        """The space of one game's `state()`."""
        return vars(self).get("state_space") or self._joint_view.space

    @state_space.setter
    def state_space(self, space: spaces.Box) -> None:
        vars(self)["state_space"] = space

    def state(self) -> Array:
        """Every seat's observation, in one float32 vector for each game. Each number is divided by its bound."""
        return self._joint_view.rows(self.batch.look())


class OneGameEnvBase(EnvBase):
    """The methods of a class over a single game."""

    def empty_action(self) -> Any:
        """The action that does nothing."""
        return self.batch.front.empty_action()

    def action_masks(self) -> Any:
        """1 for each action that would be legal now, if taken alone."""
        return self.batch.masks(0)

    def get_state(self) -> bytes:
        """A snapshot of the game, its random stream included."""
        snapshot = self.batch.save()
        for recorder in self.batch.recorders:
            recorder.note_snapshot(snapshot)
        return snapshot

    def set_state(self, state: bytes, seed: int | None = None) -> None:
        """Go back to a snapshot. A `seed` redraws the game's future, but not what is hidden now: see `fork`."""
        self.batch.load((state,), (seed,))
        self.on_restore()

    def annotate(self, note: Note, seat: int = 0) -> None:
        """Keep a note on this seat's next move in the replay. It does nothing unless the episode is being recorded."""
        self.batch.annotate(integer(0, 255)("seat", seat), note)

    def random_action(self) -> Any:
        """An action drawn among the legal ones. `action_space.seed()` seeds the draws."""
        front = self.batch.front
        if not self.game.kernels.mask:
            return front.action_space.sample()
        return front.random_action(self.action_masks(), front.action_space.np_random)

    def outcome(self, seat: int | str = 0) -> Outcome | None:
        """How the game ended for you, or None while it goes on. If you play several seats, name one, or number it."""
        return self.outcome_at(0, seat)

    def next_seed(self) -> int | None:
        """The seed of a reset that is given none; None if the game's own stream goes on."""
        return None if self.batch.started else self.batch.first_seed()
