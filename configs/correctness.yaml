description: Every operator, type and reduction, with the sizes at which offsets go wrong.
ranks: [1, 2, 3, 4, 8]
cases:
  - name: every type that is moved
    op: [all_to_all, all_gather, broadcast, all_to_all_v]
    dtype: [fp32, fp16, bf16, int8, int32, int64, fp8_e4m3, fp8_e5m2]
    count: 1027

  - name: every type and reduction
    op: [all_reduce, reduce_scatter]
    dtype: [fp32, fp16, bf16, int8, int32, int64]
    reduce: [sum, prod, min, max]
    count: 1027

  - name: nothing, and tails around a 32-byte unit, a 512-byte slot and a tile
    op: [all_to_all, all_gather, all_reduce, reduce_scatter, broadcast, all_to_all_v]
    dtype: fp16
    count: [0, 1, 15, 17, 256, 257, 16385]

  - name: one core for all peers, cores that do not divide the ranks, and idle cores
    op: [all_to_all, all_gather, all_reduce, reduce_scatter]
    dtype: bf16
    count: 40001
    cores: [1, 3, 40]

  - name: messages larger than the window
    op: [all_to_all, all_gather, all_reduce, reduce_scatter, broadcast, all_to_all_v]
    dtype: [int8, fp32]
    count: 10007
    window: 8 KiB

  - name: a product with a tail in every size, in several blocks and L1 steps
    op: all_to_all_matmul
    dtype: [fp16, bf16, mxfp8_e4m3, mxfp8_e5m2_e4m3]
    shape: 33x41x150
    blocks: 32x32x64/128

  - name: more tiles than flag ids, through the shortest ring and the usual one
    op: all_to_all_matmul
    dtype: mxfp8_e5m2
    out_dtype: fp32
    shape: 35x16x64
    tile: 2
    ring: [1, 4]
    cores: 2
    iterations: 2

  - name: the smallest product
    op: all_to_all_matmul
    dtype: mxfp8_e4m3_e5m2
    out_dtype: fp16
    shape: 1x1x1
