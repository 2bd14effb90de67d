"""Identification of causal effects: adjustment and the do-calculus."""
