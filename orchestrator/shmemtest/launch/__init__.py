"""Starts, watches and ends the ranks."""
