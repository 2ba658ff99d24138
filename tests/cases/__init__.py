def picker(rng):
    """A function that returns one of its arguments, unconverted."""
    return lambda *options: options[rng.integers(len(options))]
