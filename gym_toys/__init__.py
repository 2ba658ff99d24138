"""Two diagnostic tasks, each for one ability of a learner. Importing this package registers their IDs."""

from playfield.plugin import register

register("DiskRaising-v0", "gym_toys.disk.envs:DiskRaisingEnv", "gym_toys.disk.envs:DiskRaisingVectorEnv")
register(
    "DistributionLearning-v0",
    "gym_toys.distribution.envs:DistributionLearningEnv",
    "gym_toys.distribution.envs:DistributionLearningVectorEnv",
)
