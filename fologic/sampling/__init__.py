"""Labelled data sets drawn from a sentence."""
