"""Reads C++ and Ascend C text: one lexer, one table of keywords and one outline."""
