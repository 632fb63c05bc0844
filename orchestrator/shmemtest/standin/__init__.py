"""A stand-in for an installation of CANN and SHMEM, which builds for the CPU model."""
