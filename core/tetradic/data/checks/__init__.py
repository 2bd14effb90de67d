"""Checks that refuse unusable data, and advice on the rest."""
