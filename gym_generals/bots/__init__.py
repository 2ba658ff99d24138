"""The built-in players of all three games: the scripts, and what a trained network sees."""

from pathlib import Path

SCRIPTS = ("random", "expander", "hunter", "raider", "builder")
CHAMPION = "champion"  # the trained player that ships
PLAYERS = (*SCRIPTS, CHAMPION)
SPLIT_PROB, IDLE_PROB = 0.25, 0.05  # the random script's, unless a game has others

CHAMPION_FILE = Path(__file__).parent.with_name("champion.npz")  # `league` trains all three
SITE_CHAMPION_FILE = CHAMPION_FILE.with_stem("champion-site")
COMPETITION_CHAMPION_FILE = CHAMPION_FILE.with_stem("champion-competition")
FORMER_CHAMPION_FILE = CHAMPION_FILE.with_stem("champion-0.2.0")  # that of the site and the competition
CANDIDATES_MODEL, TACTICS_MODEL = "candidates", "tactics"  # the models that play from a `Mind` too
