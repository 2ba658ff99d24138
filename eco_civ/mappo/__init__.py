"""Multi-agent PPO (Yu et al., 2022) on the self-play batch. Run it as `python -m eco_civ.mappo`."""
