"""Measuring the games through their public API. `docs/performance.md` gives the method."""
