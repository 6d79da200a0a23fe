name: Argosmith audit
description: Check an Argo CD repository of plain YAML, and annotate each finding

inputs:
  path:
    description: The top folder of the repository
    default: .
  base:
    description: Report only the findings that this branch, tag or commit lacks, and what merging would do
    default: ""
  render:
    description: With "true", also render every app. Helm and Kustomize must be on the PATH
    default: "false"

runs:
  using: composite
  steps:
    - name: Build Argosmith
      shell: bash
      run: |
        rustup toolchain install 1.95.0 --profile minimal
        cargo +1.95.0 install --locked --path "$GITHUB_ACTION_PATH/crates/cli" --root "$RUNNER_TEMP/argosmith"
    - name: Audit
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        RENDER: ${{ inputs.render }}
      run: |
        flags=(--format github)
        if [ -n "$BASE" ]; then flags+=("--base=$BASE"); fi
        if [ "$RENDER" = true ]; then flags+=(--render); fi
        "$RUNNER_TEMP/argosmith/bin/argosmith" audit "${flags[@]}" -- "$FOLDER"
