"""Structural equation models: from a specification to its maximum-likelihood fit."""
