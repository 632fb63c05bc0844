name: shmemtest lint
description: Ban HCCL and check synchronisation in Ascend C operators.
inputs:
  paths:
    description: The files and folders to lint, one on each line.
    default: .
  args:
    description: More options for `shmemtest lint`, separated by spaces.
    default: ""
runs:
  using: composite
  steps:
    - name: Install shmemtest
      shell: bash
      env:
        SHMEMTEST_VENV: ${{ runner.temp }}/shmemtest-lint
      run: |
        python3 -m venv "$SHMEMTEST_VENV"
        "$SHMEMTEST_VENV/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Lint
      shell: bash
      # Inputs arrive as variables, so that the shell never runs their text.
      env:
        SHMEMTEST_VENV: ${{ runner.temp }}/shmemtest-lint
        PATHS: ${{ inputs.paths }}
        ARGUMENTS: ${{ inputs.args }}
      run: |
        mapfile -t paths < <(grep . <<< "$PATHS")
        read -r -d '' -a arguments <<< "$ARGUMENTS" || true
        "$SHMEMTEST_VENV/bin/shmemtest" lint --github "${arguments[@]}" -- "${paths[@]}"
