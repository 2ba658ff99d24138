"""Recording episodes."""
