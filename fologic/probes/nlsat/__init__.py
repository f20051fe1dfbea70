"""Satisfiability problems in English."""
