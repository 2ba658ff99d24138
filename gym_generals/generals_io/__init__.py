"""`GeneralsIO-v0`: the rules of generals.io, and its replay files."""
