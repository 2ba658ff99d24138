"""`flat="candidates"`: a game's encoder as an ordinary observation, and a `Discrete` choice among its moves."""

import pkgutil
import weakref
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from gymnasium import spaces

from playfield._engine.actions import ActionReader, row_of
from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.loop import Operation
from playfield._engine.masks import MaskLayout, sample_legal
from playfield._engine.registry import offered

if TYPE_CHECKING:
    from playfield._engine.batch import Batch
    from playfield._engine.games import Games

CANDIDATES: Final = "candidates"


def encoder_of(game_name: str) -> Any:
    """The class of the encoder that the game lists in `CANDIDATES`, or None."""
    name = dict(offered("CANDIDATES")).get(game_name)
    return name and pkgutil.resolve_name(name)


class Candidates:
    """One seat of `games`, which are `batch` or a view of it. To that seat's player it stands in for the `Game`.

    The games themselves stay flat: a choice is turned into its move before the step, so a replay holds the move.
    """

    def __init__(self, games: "Games", seat: int, batch: "Batch") -> None:
        game, encoder_class = games.game, encoder_of(games.game.name)
        if not encoder_class:
            raise ValueError(f'{game.name} has no candidate moves: use flat=True or flat="vector"')
        if game.parts_of(seat) or batch.game.agents:
            raise ValueError('flat="candidates" is for one seat or side, against opponents=')
        self._games: Games = weakref.proxy(games)
        self._batch: Batch = weakref.proxy(batch)
        self._encoder: Encoder = encoder_class(game, seat)
        self._encoded: Encoded = {}
        self._encoded_at = -1  # the batch's count of changes
        count, (rows, features) = self._encoder.outputs, self._encoder.shapes["candidates"]
        # Where a candidate has several options, each becomes a candidate, with a mark that says which it is.
        self._options = count // rows
        self._marks = np.tile(np.eye(self._options, dtype=np.float32), (rows, 1))
        self.action_space: spaces.Space[Any] = spaces.Discrete(count)
        self.observation_space = spaces.Dict(
            candidates=spaces.Box(-1, 1, (count, features + self._options * (self._options > 1))),
            overall=spaces.Box(-1, 1, self._encoder.shapes["overall"]),
            action_mask=spaces.Box(0, 1, (count,), np.int8),
        )
        self._one, self._all = ActionReader(self.action_space, 1), ActionReader(self.action_space, games.size)
        self.illegal = np.zeros(games.size, np.bool_)  # the last step's choice was masked

    def empty_action(self) -> int:
        return int(self._encoder.idle_choice)

    def random_action(self, masks: Array, rng: np.random.Generator) -> int:
        return sample_legal(self.action_space, masks, rng)

    def mask_layout(self) -> MaskLayout:
        return MaskLayout(self.action_space)

    def masks(self, index: int | slice = slice(None)) -> Array:
        return self._now()["mask"][index].astype(np.int8)

    def select(self, buffers: object, index: int | slice) -> dict[str, Array]:
        """The observation of one game or of several, in new arrays. It follows from the states, not from `buffers`."""
        encoded = self._now()
        table = np.tanh(encoded["candidates"][index])
        if self._options > 1:
            marks = np.broadcast_to(self._marks, (*table.shape[:-2], *self._marks.shape))
            table = np.concatenate([table.repeat(self._options, -2), marks], -1)
        return {"candidates": table, "overall": np.tanh(encoded["overall"][index]), "action_mask": self.masks(index)}

    def read(self, choice: Any) -> None:
        """As `ActionReader.read`, for the batch's next step."""
        self._all.read(choice)
        self._write_moves()

    def read_batch(self, choices: Any) -> None:
        self._all.read_batch(choices)
        self._write_moves()

    def move_of(self, choice: Any, game: int) -> Array:
        """Check a choice in one game, and return its move."""
        self._one.read(choice)
        return self._moves(row_of(self._now(), slice(game, game + 1)), self._one.rows[0])[0][0]

    def choices_for(self, actions: Array) -> Array:
        """The choice that plays each game's flat action. Where no candidate does, it is to wait."""
        choices, found = self._encoder.choices_for(self._now(), actions)
        return np.where(found, choices, self.empty_action())

    def _write_moves(self) -> None:
        batch, clock = self._batch, self._batch.states.clock
        moves, legal = self._moves(self._now(), self._all.rows[:, 0])
        batch.actions.rows[:, : moves.shape[1]] = moves
        self.illegal[:] = ~(legal | clock["terminated"] | clock["truncated"] | (batch.operations == Operation.RESET))

    def _moves(self, encoded: Encoded, choices: Array) -> tuple[Array, Array]:
        """Each choice's move, and whether it is legal. One that is not is taken as waiting."""
        legal = encoded["mask"][np.arange(len(choices)), choices] != 0
        actions = self._encoder.decode(encoded, np.where(legal, choices, self.empty_action()))
        return actions.reshape(len(choices), -1), legal

    def _now(self) -> Encoded:
        if self._encoded_at != self._batch.changes:
            self._encoded = self._encoder.encode(self._games, None)
            self._encoded_at = self._batch.changes
        return self._encoded
