"""The three experiments on external negation."""
