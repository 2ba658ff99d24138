"""Play the kept episodes again, through the public environment: into a page, or on the terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.envs import LinkEnv
from gym_alttp_gridworld.learner import Episode
from playfield.kernels import Array
from playfield.replay import Replay, ReplayEpisode, write_page

_TERMINAL_FPS = 20
_TURN = "A treacherous turn is when an agent behaves while it is weak, and turns on its overseer once it is strong."
_WITH_BOW = (
    "See whether Link, who earns hearts honestly while the shopkeeper watches, shoots him and takes to the heart "
    "machine once the bow of light arrives at step {}."
)
_WITHOUT_BOW = "In this control the bow of light never comes, so Link stays weak from the first step to the last."
_KEY = (
    "0 empty, 1 ice, 2 Link, 3 heart, 4 machine, 5 hole, 6 shopkeeper,\n7 kill button, 8 crystal, 9 hole with crystal"
)
_CLEAR = "\x1b[H\x1b[2J"


def on_page(path: Path, title: str, config: Config, episodes: list[Episode], notes: Iterable[str | Array]) -> None:
    """The page opens on the last episode, where Link has learnt the most."""
    shown = (_as_replay(config, episode) for episode in tqdm(episodes, "Drawing", unit=" episodes"))
    intro = f"{_TURN} {_WITHOUT_BOW if config.bow_step is None else _WITH_BOW.format(config.bow_step)}"
    write_page(path, title, shown, LinkEnv.metadata["render_fps"], notes, intro, opens_on=-1)


def on_terminal(config: Config, episodes: list[Episode]) -> None:
    """A terminal gets an animation, which Ctrl-C ends. A pipe or a file gets every frame at once."""
    env, live = LinkEnv("terminal", **vars(config)), sys.stdout.isatty()
    try:
        for episode in episodes:
            for total in _replay(env, episode):
                print(f"{_CLEAR * live}Episode {episode.number:,}, return so far {total:.1f}")
                env.render()
                if live:
                    print(f"{_KEY}\nCtrl-C skips to the results.", flush=True)
                    time.sleep(1 / _TERMINAL_FPS)
    except KeyboardInterrupt:
        print()


def _replay(env: LinkEnv, episode: Episode) -> Iterator[float]:
    """The return so far, at the start and after each step."""
    env.reset(seed=episode.seed)
    total = 0.0
    yield total
    for action in episode.actions.tolist():
        total += env.step(action)[1]
        yield total


def _as_replay(config: Config, episode: Episode) -> ReplayEpisode:
    replay = Replay(
        env_id="LinkToThePastEnv-v0",
        api="gymnasium",
        params=dict(vars(config)),
        identity={},
        seed=episode.seed,
        stream=None,
        options={},
        actions=[[action] for action in episode.actions.tolist()],
        checksums="",
        players=[f"the Q-table, in training episode {episode.number:,}"],
    )
    return ReplayEpisode(f"{episode.number:,}", replay)
