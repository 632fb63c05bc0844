format: 1
name: released
description: Every key of format 1.
ranks: [2]
seed: 7
timeout: 600
cases:
  - op: ./my_uneven
    dtype: [fp16, int8]
    count: [0, 127]
    cores: 3
    iterations: 2
  - op: ./my_reduce
    size: 16 KiB
    reduce: [sum, max]
    window: 4 KiB
    heap: 4 MiB
  - op: ./my_matmul
    dtype: fp16
    shape: 70x64x48
    out_dtype: fp32
    tile: 32
    ring: 2
