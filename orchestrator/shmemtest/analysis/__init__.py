"""Turns what a launch leaves behind into findings."""
