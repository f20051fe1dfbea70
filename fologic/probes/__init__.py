"""Experiments on pretrained models."""
