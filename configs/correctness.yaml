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

  - name: the operators with a root, and the ring, in one round and in several
    op: [reduce, gather, scatter, send_recv]
    dtype: fp16
    count: [1, 5003]
    window: 8 KiB

  - name: a product summed across the ranks, in more tiles than stages
    op: matmul_reduce_scatter
    ranks: [1, 3]
    dtype: [fp16, bf16]
    shape: 33x41x150
    tile: 8
    cores: 2
    iterations: 2

  - name: the types that are only moved
    op: all_to_all
    ranks: 3
    dtype: [uint8, int16, uint32, uint64, fp64]
    count: 1027

  - name: in place, misaligned and in rounds
    op: [all_to_all, all_gather, all_reduce, reduce_scatter, broadcast, reduce, gather, scatter, send_recv]
    ranks: 3
    dtype: fp16
    count: 5003
    window: 8 KiB
    in_place: true
    misalign: 1

  - name: two teams at once, misaligned, with late ranks
    op: [all_to_all, all_gather, all_reduce, reduce_scatter, broadcast, all_to_all_v, reduce, gather, scatter, send_recv, all_to_all_matmul, matmul_reduce_scatter]
    ranks: 4
    teams: 2
    dtype: bf16
    count: 1027
    shape: 17x16x64
    misalign: 3
    skew: 40
    iterations: 2

  - name: symmetric buffers, misaligned, out of place and in place
    op: [all_to_all, all_gather, all_reduce, reduce_scatter, broadcast, reduce, gather, scatter, send_recv]
    ranks: 3
    dtype: fp16
    count: 5003
    symmetric: true
    in_place: [false, true]
    misalign: 1
    iterations: 2

  - name: symmetric buffers in two teams, with late ranks
    op: [all_to_all, all_reduce, all_to_all_v, gather, scatter]
    ranks: 4
    teams: 2
    dtype: int8
    count: 1027
    symmetric: true
    skew: 40
    iterations: 2

  - name: symmetric buffers with nothing to send, and with empty shares
    op: all_reduce
    ranks: [1, 8]
    count: [0, 17]
    symmetric: true
    iterations: 2

  - name: different operators on symmetric buffers
    op: all_to_all_v
    ranks: 4
    sequence: all_reduce + all_gather + reduce_scatter
    count: 1027
    symmetric: true
    iterations: 2

  - name: averages
    op: [all_reduce, reduce_scatter, reduce]
    ranks: 3
    dtype: [fp32, fp16, bf16]
    reduce: avg
    count: 1027

  - name: NaNs, infinities, subnormals and extremes
    op: all_reduce
    ranks: 3
    dtype: [fp32, fp16, bf16, int8, int32]
    reduce: [sum, prod, min, max]
    inputs: special
    count: 100
    iterations: 1

  - name: every root
    op: [broadcast, reduce, gather, scatter]
    ranks: 3
    root: [0, 1, 2]
    count: 100
    iterations: 1

  - name: MoE traffic
    op: all_to_all_v
    ranks: 4
    dtype: bf16
    count: 257
    traffic: [uniform, skewed, hot, empty]

  - name: different operators on one window
    op: all_to_all
    ranks: 3
    sequence: all_reduce + broadcast + reduce_scatter + all_gather
    count: 1027

  - name: misaligned and late, which any operator can be asked for
    op: all_gather
    ranks: 3
    count: 1027
    misalign: 1
    skew: 40

  - name: a tolerance in place of the default bound
    op: all_reduce
    ranks: 3
    dtype: bf16
    count: 1027
    cosine: 0.999
    nrmse: 0.01
