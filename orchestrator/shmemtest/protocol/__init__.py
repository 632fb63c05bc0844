"""What processes say to each other: the launcher, supervisors, ranks and the model."""
