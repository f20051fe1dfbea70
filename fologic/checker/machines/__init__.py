"""Sentences with order, as counter machines. `machine.py` says what one is."""
