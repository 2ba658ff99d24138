"""The opponents that are asked before the compiled step: level 4, and a checkpoint."""

from typing import Any

import numpy as np

from gym_td import experts, observe
from gym_td.game import TowerDefense
from gym_td.players import places_by_game
from gym_td.spaces import ATTACKER
from playfield.envs import Batch
from playfield.kernels import Array


class TowerDefenseBatch(Batch):
    game: TowerDefense

    def step(self) -> Any:
        game, own = self.game, self.parameters.own
        if game.policy:
            self._ask_checkpoints()
        elif game.meets_expert or (own and any(each.meets_expert for each in own.values())):  # type: ignore[attr-defined]
            self.rows_of(experts.prepare_attack if game.other_side == ATTACKER else experts.prepare_defense, 0, np.int8)
        return super().step()

    def _ask_checkpoints(self) -> None:
        """One forward pass for each distinct opponent. Its moves join the caller's, so a replay holds them."""
        self.require_started()
        for game, places in places_by_game(self, np.ones(self.size, np.bool_)).items():
            policy = game.policy
            seen = () if "candidates" in policy.encoder.shapes else self._opponents_view(policy.encoder)
            moves = policy.act(self, *seen, games=places)
            self.actions.rows[places, -game.opponent_columns :] = moves.reshape(len(places), -1)

    def _opponents_view(self, encoder: Any) -> tuple[dict[str, Array], Array]:
        """The flat observation and the mask that a dense network was trained on."""
        planes, facts = (encoder.shapes[key][0] for key in ("planes", "facts"))
        rows = self.rows_of(observe.observe_as_bytes, -(-(4 * facts + planes) // 4) * 4, np.uint8)
        observation = {"facts": rows[:, : 4 * facts].view(np.float32), "planes": rows[:, 4 * facts :][:, :planes]}
        return observation, self.rows_of(observe.opponents_mask, encoder.outputs, np.int8)
