"""Test orchestrator for SHMEM collective kernels on Ascend NPUs."""
