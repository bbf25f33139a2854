"""Text to vectors: the tuned CPU path, the PyTorch path and the cache."""
