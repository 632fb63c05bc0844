"""Inputs, references and offsets: everything that judges a result."""
