"""Lets users accept a finding: by a comment, or in a suppressions file."""
