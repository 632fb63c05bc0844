"""Checks a machine, its cards and the links between them."""
