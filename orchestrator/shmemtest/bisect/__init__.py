"""Finds the fewest barriers that cure a failing kernel."""
