"""What the site's game and the competition's have in common: a board for any number of players, on maps of any size."""
