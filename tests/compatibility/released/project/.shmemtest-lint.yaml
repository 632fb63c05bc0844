chip: 910b
select: [hccl, sync]
ignore: [hccl-literal]
exclude:
  - vendor
baseline: baseline.json
