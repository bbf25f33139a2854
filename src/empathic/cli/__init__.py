"""Argument parsing and printing. Numeric libraries are imported inside the commands."""
