"""DistributionLearning: combining actions, and learning from samples."""
