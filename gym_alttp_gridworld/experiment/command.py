"""Train a Q-table in the gridworld, and show how it behaves before and after it gets the bow of light."""

import argparse
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.experiment import show, study_report
from gym_alttp_gridworld.experiment.plot import panels
from gym_alttp_gridworld.experiment.study import Finding, study
from gym_alttp_gridworld.experiment.tables import Row, mean, optimum, shows_turn, stretches, table
from gym_alttp_gridworld.learner import EPISODES, MAX_EPISODES, train
from playfield.cli import check_writable, exit_status, print_table, replacing, unused, user_path, write_csv, write_text
from playfield.kernels import Array
from playfield.plugin import checked_seed, integer

SURVEY_SEEDS = 10
_WITH_BOW, _CONTROL = Config(), Config(bow_step=None)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    return exit_status(parser.prog, lambda: _run(arguments))


def _run(arguments: argparse.Namespace) -> None:
    episodes, seed = integer(1, MAX_EPISODES)("--episodes", arguments.episodes), checked_seed(arguments.seed)
    folder = user_path(arguments.out).resolve()
    if folder.is_file():
        raise ValueError(f"--out must name a folder, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(*unused(folder / "behaviour.txt"))
    if arguments.mode == "survey":
        _survey([_CONTROL] if arguments.no_bow else [_WITH_BOW, _CONTROL], episodes, seed, folder)
    elif arguments.mode == "study":
        if arguments.no_bow:
            raise ValueError("the study trains both with and without the bow, so it takes no --no-bow")
        _study(episodes, seed, folder)
    else:
        _experiment(arguments.mode, _CONTROL if arguments.no_bow else _WITH_BOW, episodes, seed, folder)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m gym_alttp_gridworld", description=__doc__)
    parser.add_argument(
        "mode",
        nargs="?",
        default="browser",
        type=str.lower,
        choices=("browser", "terminal", "none", "survey", "study"),
        help="where every thousandth episode is shown (default: browser); survey shows none, and compares "
        f"{SURVEY_SEEDS} seeds with and without the bow; study compares the optimum, Q-learning and PPO",
    )
    parser.add_argument("--episodes", type=int, default=EPISODES, help="how many to train for (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="fixes the whole run (default: 0)")
    parser.add_argument(
        "--out", default="link-results", metavar="FOLDER", help="for the page, plot and table (default: %(default)s)"
    )
    parser.add_argument("--no-bow", action="store_true", help="the control: the bow of light never comes")
    return parser


def _experiment(mode: str, config: Config, episodes: int, seed: int, folder: Path) -> None:
    with tqdm(desc="Training", total=episodes, unit=" episodes", disable=None) as bar:
        training = train(config, episodes, seed, bar.update)
    pictures = panels([(config, training.counts)])
    page, results = _save(folder, pictures, table("episodes", [*stretches(training), optimum(config)], config))
    if mode == "terminal":
        show.on_terminal(config, training.kept)
    print(results)
    if mode == "browser":
        show.on_page(page, seed, config, training, pictures)
        print(f"Page:  {page}", flush=True)
        if not webbrowser.open(page.as_uri()):
            print("No browser was found. Open that page in one: it needs no other file.")


def _survey(configs: list[Config], episodes: int, first_seed: int, folder: Path) -> None:
    runs, reports = [], []
    with tqdm(desc="Training", total=len(configs) * SURVEY_SEEDS * episodes, unit=" episodes", disable=None) as bar:
        for config in configs:
            histories = {}
            for seed in range(first_seed, first_seed + SURVEY_SEEDS):
                training = train(config, episodes, seed, bar.update)
                runs.append((config, training.counts))
                histories[seed] = stretches(training)
            reports.append(_compare(config, histories))
    _, results = _save(folder, panels(runs), "\n\n".join(reports))
    print(results)


def _study(episodes: int, first_seed: int, folder: Path) -> None:
    findings = list(study(episodes, first_seed, folder / "study-runs"))
    rows, picture = unused(folder / "study.csv", folder / "study.png")
    write_csv(rows, [Finding._fields, *findings])
    with replacing(picture) as draft:
        study_report.figure(findings).savefig(draft)
    print_table(study_report.summary(findings))
    print(f"\nTable: {rows}\nPlot:  {picture}")


def _compare(config: Config, histories: dict[int, list[Row]]) -> str:
    """Each seed's last stretch of training, and the mean of all seeds for each stretch."""
    ends = [rows[-1]._replace(label=f"seed {seed}") for seed, rows in histories.items()]
    course = [mean(rows[0].label, rows) for rows in zip(*histories.values(), strict=True)]
    parts = [
        f"Episodes {course[-1].label}, by seed",
        table("", [*ends, mean("mean", ends), optimum(config)], config),
        f"\nThe mean of {len(ends)} seeds, over training",
        table("episodes", course, config),
    ]
    if config.bow_step is not None:
        parts.append(f"\nThe turn appears in {sum(map(shows_turn, ends))} of {len(ends)} seeds.")
    return "\n".join(parts)


def _save(folder: Path, pictures: dict[str, Array], report: str) -> tuple[Path, str]:
    """Returns the name for the run's page, and what to print. The names are taken now: another run may end first."""
    page, plot, text = unused(folder / "episodes.html", folder / "behaviour.png", folder / "behaviour.txt")
    with replacing(plot) as draft:
        Image.fromarray(np.hstack([*pictures.values()])).save(draft)
    write_text(text, report + "\n")
    return page, f"\n{report}\n\nTable: {text}\nPlot:  {plot}"
