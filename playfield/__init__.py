"""The engine that Playfield's games share. `docs/architecture.md` describes its parts."""

__version__ = "0.1.0"
