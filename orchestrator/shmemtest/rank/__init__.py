"""The process that is one rank of `run`."""
