VARIANTS = [
    ("DistributionLearning-v0", {"nclass": 2, "flat": True}),
    ("DistributionLearning-v0", {"discrete": True}),
    ("DistributionLearning-v0", {"discrete": True, "flat": True, "nclass": 300, "nsample": 7}),
]


def gym_toys_disk(rng):
    return "DiskRaising-v0", {"max_steps": rng.choice([1, 20, 1000])}


def gym_toys_distribution(rng):
    sizes = {"nclass": rng.choice([2, 3, 8, 100]), "nsample": rng.choice([1, 100]), "max_steps": rng.choice([1, 1000])}
    return "DistributionLearning-v0", {"discrete": rng.integers(2), "flat": rng.integers(2), **sizes}


RANDOM_GAMES = [gym_toys_disk, gym_toys_distribution]
