"""Saved models, their cards, the built-in models and data set downloads."""
