"""How much a given reader will empathise with a story."""
