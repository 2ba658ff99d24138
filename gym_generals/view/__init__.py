"""A game for people: as a picture, as text, as the story of a replay, and under keys and clicks."""
