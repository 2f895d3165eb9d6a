"""Building models, seeds and snapshots."""
