"""Runs and their files: what `playfield train` plans, carries out, scores and saves."""
