"""Which seeds evaluate, which score a run in progress, and which train. The three ranges never meet."""

MAX_EPISODES = 10**6
EVALUATION = range(10**9, 10**9 + MAX_EPISODES)
FIRST_VALIDATION = 2 * 10**9


def first_training_seed(run_seed: int, steps_done: int) -> int:
    """Game i of the batch is seeded with this plus i. No two runs share a game, and nor does a resumed one."""
    return (run_seed + 1) * 10**12 + steps_done
