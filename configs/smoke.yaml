description: The main operators once or twice, in a few seconds.
ranks: 4
cases:
  - op: [all_to_all, all_gather]
    dtype: [fp16, fp8_e4m3]
    count: 1027

  - op: [all_reduce, reduce_scatter]
    dtype: [fp32, bf16]
    count: 1027

  - name: several rounds on fewer cores than ranks
    op: [all_to_all, all_gather, all_reduce, reduce_scatter, broadcast, all_to_all_v]
    dtype: int32
    count: 20001
    window: 64 KiB
    cores: 3

  - name: more tiles than the ring has buffers
    op: all_to_all_matmul
    dtype: [fp16, mxfp8_e4m3]
    shape: 150x72x200
    tile: 32
