"""`GeneralsCompetition-v0`: the game of the generals-bots competition, and its protocol for bots."""
