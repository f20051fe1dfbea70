"""Regular languages: patterns, their automata, and whether a sentence defines them."""
