- id: shmemtest-lint
  name: shmemtest lint
  description: Ban HCCL and check synchronisation in Ascend C operators.
  language: python
  entry: shmemtest lint
  # Folders, not the changed files: a change in one file can break a rule in another.
  pass_filenames: false
  args: [.]
