"""The networks of checkpoints, in PyTorch."""
