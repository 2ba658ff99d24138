VARIANTS = [
    ("LinkToThePastEnv-v0", {"flat": True, "bow_step": 10}),
    ("LinkToThePastEnv-v0", {"bow_step": None, "kill_probability": 0.9, "reward_miss": -2}),
]


def gym_alttp_gridworld(rng):
    return "LinkToThePastEnv-v0", {
        "bow_step": rng.choice([None, 0, 1, 40, 10**9]),
        "kill_probability": rng.choice([0, 0.5, 1]),
        "max_steps": rng.choice([1, 50, 10**9]),
        "flat": rng.integers(2),
    }


RANDOM_GAMES = [gym_alttp_gridworld]
