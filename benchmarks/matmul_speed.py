"""The fused AllToAll and matmul, beside the same job done by MPI, ml_dtypes and NumPy."""

import os

from measuring import print_table, shmemtest


def main() -> None:
    # These would hold NumPy to an older kernel than its best.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    product = ("--op", "all_to_all_matmul", "-d", "mxfp8_e4m3", "--shape", "2048x2048x2048")
    (case,) = shmemtest(
        "bench", *product, "--ranks", 2, "-n", 5, "-w", 1, "-c", 0, "--vs-mpi"
    ).cases
    model, peer = case["time_us"] / 1e3, case["figures"]["mpi_time_us"] / 1e3
    row = (f"{model:.0f} ms", f"{peer:.0f} ms", f"{peer / model:.2f}")
    print_table("The fused matmul", ("Model", "MPI and NumPy", "Speed"), [row])


if __name__ == "__main__":
    main()
