"""Users' files in and out: formats, column roles and ratings."""
