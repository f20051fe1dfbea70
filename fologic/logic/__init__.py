"""The logic as it is written: its syntax, its text and its alphabets."""
