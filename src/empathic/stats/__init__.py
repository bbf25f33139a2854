"""The rating model, splits, metrics and intervals."""
