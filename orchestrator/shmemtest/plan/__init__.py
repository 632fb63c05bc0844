"""Planners: tile sizes from the chip table, with nothing built or run."""
