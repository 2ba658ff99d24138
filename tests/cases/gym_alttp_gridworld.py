VARIANTS = [
    ("LinkToThePastEnv-v0", {"flat": True, "bow_step": 10}),
    ("LinkToThePastEnv-v0", {"bow_step": None, "kill_probability": 0.9, "reward_miss": -2}),
]
