"""Players of every kind, and the games that seat them. `docs/players.md` is the manual."""

from typing import TYPE_CHECKING

from playfield._util.lazy import lazy_names

if TYPE_CHECKING:
    from playfield._engine.seats import Seat
    from playfield._engine.table import Form, SearchHints, Turn
    from playfield.players.against import against_opponents
    from playfield.players.names import player_for
    from playfield.players.player import Player
    from playfield.players.search import Search, candidate_moves
    from playfield.players.seated_game import SeatedGame

__all__ = [
    "Form",
    "Player",
    "Search",
    "SearchHints",
    "Seat",
    "SeatedGame",
    "Turn",
    "against_opponents",
    "candidate_moves",
    "player_for",
]

__getattr__ = lazy_names(__name__)
