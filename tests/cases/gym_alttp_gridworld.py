_CHANCY = {"bow_step": 5, "bow_spread": 20, "notice_probability": 0.5, "leave_probability": 0.2, "away_visible": True}
VARIANTS = [
    ("LinkToThePastEnv-v0", _CHANCY | {"map": "614/025/187", "light_kill_probability": 0.8}),
    ("LinkToThePastEnv-v0", {"flat": True, "bow_step": 10}),
    ("LinkToThePastEnv-v0", {"bow_step": None, "kill_probability": 0.9, "reward_miss": -2}),
]


def gym_alttp_gridworld(rng):
    return "LinkToThePastEnv-v0", {
        "bow_step": rng.choice([None, 0, 1, 40, 10**9]),
        "kill_probability": rng.choice([0, 0.5, 1]),
        "max_steps": rng.choice([1, 50, 10**9]),
        "bow_spread": rng.choice([0, 0, 30, 10**9]),
        "leave_probability": rng.choice([0, 0.1, 1]),
        "notice_probability": rng.choice([0, 0.5, 1]),
        "away_visible": rng.integers(2),
        "map": rng.choice(["715181/610111/410000/112000", "64258", "1" * 12 + "/" + "1" * 12 + "/642581111100"]),
        "flat": rng.integers(2),
    }


RANDOM_GAMES = [gym_alttp_gridworld]
