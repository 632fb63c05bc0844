description: What `shmemtest bringup` runs once the links are good.
ranks: 8
op: [all_to_all, all_gather, all_reduce, reduce_scatter]
cases:
  - {dtype: fp16, count: 1027}
  - {dtype: fp32, size: 512 KiB}
