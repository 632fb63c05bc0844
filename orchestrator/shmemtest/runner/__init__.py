"""Takes cases or a program from build to result."""
