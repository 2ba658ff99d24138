"""From names to players, and playing a checkpoint. Importing this needs no extra."""

__all__: list[str] = []
