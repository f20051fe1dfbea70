"""Speed, as ratios to peers and baselines measured in the same run."""
