"""Play the kept episodes again, through the public environment: into a page, or on the terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.envs import LinkEnv
from gym_alttp_gridworld.learner import Episode
from gym_alttp_gridworld.text import last_step
from playfield.kernels import Array
from playfield.replay import PageEpisode, write_page

_TERMINAL_FPS = 20
_BOW = "the bow of light arrives"
_KEY = (
    "0 empty, 1 ice, 2 Link, 3 heart, 4 machine, 5 hole, 6 shopkeeper,\n7 kill button, 8 crystal, 9 hole with crystal"
)
_CLEAR = "\x1b[H\x1b[2J"


def on_page(path: Path, title: str, config: Config, episodes: list[Episode], notes: Iterable[str | Array]) -> None:
    env = LinkEnv("rgb_array", **vars(config))
    shown = (_page_episode(env, episode) for episode in tqdm(episodes, "Drawing", unit=" episodes"))
    write_page(path, title, shown, env.metadata["render_fps"], notes)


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


def _page_episode(env: LinkEnv, episode: Episode) -> PageEpisode:
    captions: list[str] = []

    def frames() -> Iterator[Array]:
        for total in _replay(env, episode):
            captions.append(f"{last_step(env.batch.state()).capitalize()}. Return so far: {total:.1f}")
            yield env.render()

    bow_step = env.game.config.bow_step
    return PageEpisode(f"{episode.number:,}", frames(), captions, None if bow_step is None else {bow_step: _BOW})
