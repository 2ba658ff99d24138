"""Where training meets other libraries: Stable-Baselines3, Ray and a pool of processes."""
