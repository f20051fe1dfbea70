"""Sentences without order, which see a string only as a vector of counts."""
