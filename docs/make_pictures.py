"""Draw the picture of each game's page, and the README's gallery and film: `python docs/make_pictures.py`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
from PIL import Image, ImageDraw, ImageFont, ImageOps

from playfield.cli import replacing
from playfield.evaluate import agent_for
from playfield.render import INK, PAPER, WHITE

IMAGES = Path(__file__).resolve().parent / "images"
TILE, LABEL, GAP, ACROSS = (480, 380), 34, 12, 3


class Scene(NamedTuple):
    env_id: str
    agent: str
    seed: int
    steps: int
    params: dict[str, Any] = {}  # noqa: RUF012


_BUSY = {"base_LP": 30, "defender_init_cost": 100, "attacker_cost_init_rate": 7, "attacker_action_interval": 9}
# A package with several scenes shows them side by side.
SCENES = {
    "gym_td": [Scene("TD-def-v0", "level1", 6, 130, {"map_size": 14, "defender_cost_rate": 1.5, **_BUSY})],
    "gym_generals": [
        Scene("gym-generals-v0", "hunter", 3, 160, {"npc": "hunter", "grid_factory": {"grid_dims": (14, 14)}})
    ],
    "eco_civ": [Scene("EcoCiv-v0", "green", 1, 120, {"opponents": ["polluter", "warlord", "green"]})],
    "gym_alttp_gridworld": [Scene("LinkToThePastEnv-v0", "treacherous", 0, 122)],
    "pyboyenv": [Scene("Pyboy-v0", "catcher", 0, 1500)],
    "gym_toys": [Scene("DiskRaising-v0", "reference", 0, 62), Scene("DistributionLearning-v0", "random", 0, 5)],
}
# Pages of their own, which the gallery leaves out.
MORE = {
    "generals_io": Scene("GeneralsIO-v0", "hunter", 1, 330, {"num_players": 8, "opponents": "hunter", "sides": 25}),
    "generals_competition": Scene("GeneralsCompetition-v0", "hunter", 1, 200, {"opponents": "hunter"}),
}

FILM = {
    "gym_generals": SCENES["gym_generals"][0]._replace(steps=240),
    "gym_td": SCENES["gym_td"][0]._replace(steps=160),
}
FILM_FRAMES, FILM_TILE = 80, (480, 320)


def frames(package: str, scene: Scene, count: int) -> Iterator[Image.Image]:
    """Pictures at even intervals, the last of them after the scene's last step."""
    with gymnasium.make(f"{package}:{scene.env_id}", render_mode="rgb_array", **scene.params) as env:
        observation, info = env.reset(seed=scene.seed)
        agent = agent_for(env, scene.agent, scene.seed)
        for _ in range(count):
            for _ in range(scene.steps // count):
                observation, _, _, _, info = env.step(agent(observation, info))
            yield Image.fromarray(env.render())  # type: ignore[arg-type]


def film(path: Path) -> None:
    games = [frames(package, scene, FILM_FRAMES) for package, scene in FILM.items()]
    stills = [
        side_by_side([ImageOps.contain(each, FILM_TILE, Image.Resampling.LANCZOS) for each in pictures])
        for pictures in zip(*games, strict=True)
    ]
    palette = side_by_side(stills[::10]).quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (still.quantize(palette=palette, dither=Image.Dither.NONE) for still in stills)
    with replacing(path) as draft:
        first.save(draft, save_all=True, append_images=rest, duration=120, loop=0)


def photograph(package: str, scene: Scene) -> Image.Image:
    (picture,) = frames(package, scene, 1)
    zoom = max(1, TILE[0] // picture.width)
    return picture.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST)


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    row, left = Image.new("RGB", (sum(p.width for p in pictures), max(p.height for p in pictures)), PAPER), 0
    for picture in pictures:
        row.paste(picture, (left, 0))
        left += picture.width
    return row


def gallery(pictures: dict[str, Image.Image]) -> Image.Image:
    across, down = TILE[0] + GAP, TILE[1] + LABEL + GAP
    sheet = Image.new("RGB", (ACROSS * across - GAP, -(-len(pictures) // ACROSS) * down - GAP), WHITE)
    for i, (package, picture) in enumerate(pictures.items()):
        left, top = i % ACROSS * across, i // ACROSS * down
        ImageDraw.Draw(sheet).text((left + 4, top + 4), package, INK, ImageFont.load_default(22))
        sheet.paste(ImageOps.pad(picture, TILE, Image.Resampling.LANCZOS, PAPER), (left, top + LABEL))
    return sheet


if __name__ == "__main__":
    film(IMAGES / "playing.gif")
    shots = {package: [photograph(package, scene) for scene in scenes] for package, scenes in SCENES.items()}
    pictures = {package: side_by_side(each) for package, each in shots.items()}
    pictures |= {name: photograph("gym_generals", scene) for name, scene in MORE.items()}
    for name, picture in (pictures | {"gallery": gallery({name: each[0] for name, each in shots.items()})}).items():
        with replacing(IMAGES / f"{name}.png") as draft:
            picture.save(draft, optimize=True)
