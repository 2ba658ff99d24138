"""The algorithm: `trainer.py` plays a rollout, and `learner.py` learns from it. Nothing here touches a file."""
