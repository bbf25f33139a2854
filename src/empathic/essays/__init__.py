"""How much empathy and distress the writer of a text feels."""
