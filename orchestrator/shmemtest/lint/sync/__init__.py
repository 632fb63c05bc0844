"""The synchronisation rules. Each stays silent where the text alone cannot tell."""
