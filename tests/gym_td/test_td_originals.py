"""What scripts that were written for gym-TD expect."""

import importlib
import io

import gymnasium
import pytest

import gym_td
from gym_td import logger


def maps_of(count, **params):
    env = gymnasium.make("TD-def-small-v0", **params)
    return [env.reset()[0][:5].tobytes() for _ in range(count)]


def test_the_envs_module_has_the_functions_of_the_defaults():
    from gym_TD.envs import getConfig, getHyperParameters, paramConfig

    assert (getConfig, getHyperParameters, paramConfig) == (
        gym_td.getConfig,
        gym_td.getHyperParameters,
        gym_td.paramConfig,
    )


def test_a_seed_given_to_make_fixes_the_series_of_maps_whatever_is_played():
    series = maps_of(4, seed=5)
    assert len(set(series)) == 4 and series != maps_of(4, seed=6)
    env = gymnasium.make("TD-def-small-v0", seed=5)
    for steps, expected in enumerate(series):
        assert env.reset()[0][:5].tobytes() == expected
        for _ in range(7 * steps):
            env.step(env.random_action())
    assert not hasattr(env, "seed")


def test_a_fixed_seed_repeats_the_first_map_and_its_snapshots_load_anywhere():
    assert maps_of(3, seed=5, fixed_seed=True) == maps_of(1, seed=5) * 3
    with pytest.raises(ValueError, match="needs that too"):
        gymnasium.make("TD-def-small-v0", fixed_seed=True)
    env, plain = gymnasium.make("TD-def-small-v0", seed=5, fixed_seed=True), gymnasium.make("TD-def-small-v0")
    observation = env.reset()[0]
    plain.set_state(env.get_state())
    assert (plain.observe() == observation).all()


@pytest.fixture
def lines():
    written = []
    logger.set_writer(written.append)
    yield written
    logger.set_writer(None)
    logger.set_level(logger.INFO)
    logger._handler.regions, logger._handler.others = {}, None


def test_the_logger_is_one_module_under_both_spellings():
    import gym_TD

    assert importlib.import_module("gym_TD.logger") is gym_TD.logger is logger


def test_each_level_shows_itself_and_those_above(lines):
    for shown, level in enumerate(["DISABLED", "ERROR", "WARN", "INFO", "FULL", "DEBUG"]):
        lines.clear()
        logger.set_level(getattr(logger, level))
        for log in (logger.error, logger.warn, logger.info, logger.verbose, logger.debug):
            log("M", "100%")
        assert lines == [f"[{name}] M: 100%" for name in ["ERROR", "WARN", "INFO", "FULL", "DEBUG"][:shown]]


def test_regions_select_the_messages(lines):
    def shown():
        lines.clear()
        for region in "AB":
            logger.info(region, "")
        return "".join(line[7] for line in lines)

    assert shown() == "AB"
    logger.add_region("A")
    assert shown() == "A"
    logger.enable_all_region()
    assert shown() == "AB"
    logger.remove_region("A")
    assert shown() == "B"


def test_values_fill_a_message_for_a_file_or_the_screen(lines, capsys):
    logger.set_writer(file := io.StringIO())
    logger.info("M", "step {}: {:.0%}", 3, 0.5)
    logger.set_writer(None)
    logger.warn("M", "step %d", 4)
    assert (file.getvalue(), capsys.readouterr().out) == ("[INFO] M: step 3: 50%\n", "[WARN] M: step 4\n")
