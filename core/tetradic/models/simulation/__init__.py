"""Random models, and samples from a model."""
