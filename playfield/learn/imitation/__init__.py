"""Learning from recorded games: datasets, demonstrations and behaviour cloning."""
