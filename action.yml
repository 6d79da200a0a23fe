name: Argosmith audit
description: Check an Argo CD repository of plain YAML, and annotate each finding

inputs:
  path:
    description: The top folder of the repository
    default: .
  base:
    description: Report only the findings that this branch, tag or commit lacks, and what merging would do
    default: ""
  roots:
    description: The files or folders to start from, one on each line. Without any, the whole repository
    default: ""
  render:
    description: With "true", also render every app. Helm and Kustomize must be on the PATH
    default: "false"

runs:
  using: composite
  steps:
    - name: Install Argosmith
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: |
        mkdir -p "$RUNNER_TEMP/argosmith/bin"
        cd "$RUNNER_TEMP/argosmith/bin"
        case "$ACTION_REF $RUNNER_OS $RUNNER_ARCH" in
          v[0-9]*" Linux X64") archive=argosmith-linux-x86_64.tar.gz ;;
          v[0-9]*" Linux ARM64") archive=argosmith-linux-aarch64.tar.gz ;;
          v[0-9]*" macOS ARM64") archive=argosmith-macos-aarch64.tar.gz ;;
          *)
            rustup toolchain install 1.95.0 --profile minimal
            exec cargo +1.95.0 install --locked --path "$GITHUB_ACTION_PATH/crates/cli" --root ..
            ;;
        esac
        release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
        curl --fail --silent --show-error --location --remote-name-all "$release/$archive" "$release/SHA256SUMS"
        shasum --algorithm 256 --check --ignore-missing SHA256SUMS
        tar -xzf "$archive" argosmith
    - name: Audit
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        ROOTS: ${{ inputs.roots }}
        RENDER: ${{ inputs.render }}
      run: |
        flags=(--format github)
        if [ -n "$BASE" ]; then flags+=("--base=$BASE"); fi
        while read -r root; do
          if [ -n "$root" ]; then flags+=("--root=$root"); fi
        done <<<"$ROOTS"
        if [ "$RENDER" = true ]; then flags+=(--render); fi
        "$RUNNER_TEMP/argosmith/bin/argosmith" audit "${flags[@]}" -- "$FOLDER"
