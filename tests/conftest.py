import signal

import support  # noqa: F401 - imports every game
from hypothesis import settings

# A run in the background ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--record-playthroughs", action="store_true", help="store the hashes of IDs that have none")
    parser.addoption("--soak-steps", type=int, default=100_000, help="steps of each game under random parameters")
