"""Size sweeps, in the terms of nccl-tests."""
