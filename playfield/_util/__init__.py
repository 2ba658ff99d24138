"""Private: files, messages and optional dependencies. Nothing here knows what a game is."""
