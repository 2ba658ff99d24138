# A Game Boy shows its boot logo for 65 frames whatever is pressed, and a contract episode has only 30 steps.
REQUIRED = {"Pyboy-v0": {"frame_skip": 4}, "PyBoy-v0": {"noop_max": 120, "observation": "ram"}}
VARIANTS = [("Pyboy-v0", {"frame_skip": 5, "observation": "gray", "actions": "buttons", "flat": True})]
