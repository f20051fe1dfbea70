"""Fixed-point encoders, and the sentences that they equal."""
