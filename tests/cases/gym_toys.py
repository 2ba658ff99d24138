VARIANTS = [
    ("DistributionLearning-v0", {"nclass": 2, "flat": True}),
    ("DistributionLearning-v0", {"discrete": True}),
    ("DistributionLearning-v0", {"discrete": True, "flat": True, "nclass": 300, "nsample": 7}),
]
