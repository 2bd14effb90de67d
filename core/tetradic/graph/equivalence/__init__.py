"""Markov equivalence: patterns (CPDAGs), ancestral graphs (MAGs) and POIPGs (PAGs)."""
