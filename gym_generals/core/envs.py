"""What the API classes of the site's game and the competition's have in common."""

from typing import Any

from playfield.envs import GameVectorEnv, OneGameEnvBase, metadata
from playfield.kernels import Array

METADATA = metadata(render_fps=12)


class OneGame(OneGameEnvBase):
    metadata = METADATA

    def board(self) -> dict[str, Array]:
        """New arrays of each cell's `owner` (-1: nobody) and `army`, without fog or padding."""
        game: Any = self.game
        return game.board(self.batch.state())


class ManyGames(GameVectorEnv):
    metadata = METADATA

    def board(self, index: int = 0) -> dict[str, Array]:
        """As a single game's `board`. The games of a batch differ in size, so it is one game's."""
        game: Any = self.game
        return game.board(self.batch.state(range(self.num_envs)[index]))
