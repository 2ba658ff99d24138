"""`gym-generals-v0`: two players, with the rules and the interface of release 1.0.0 of `generals`."""
