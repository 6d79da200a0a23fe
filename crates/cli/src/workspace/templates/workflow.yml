name: "@NAME@"

on:
  pull_request:
    # An edit may change the base branch, and with it the plan.
    types: [opened, reopened, synchronize, edited]
  merge_group:
  push:
    branches: ["@BRANCH@"]

permissions:
  contents: read

concurrency:
  # Each push has a plan of its own, so none may give way to the next.
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash
    working-directory: "@FOLDER@"

# All jobs use GitHub's own runners, so that a broken pool cannot block its repair.
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          # The first parent of a pull request's merge commit is what the plan compares with.
          fetch-depth: 2
          persist-credentials: false
      - name: Find the base
        id: base
        env:
          GH_TOKEN: ${{ github.token }}
          BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        # A push or a merge queue may bring many commits. The push that creates a branch has no base.
        run: |
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            echo "commit=HEAD^1" >> "$GITHUB_OUTPUT"
          elif [ -n "${BEFORE//0/}" ]; then
            git -c credential.helper='!gh auth git-credential' fetch --quiet --depth=1 origin "$BEFORE"
            echo "commit=$BEFORE" >> "$GITHUB_OUTPUT"
          fi
      - name: Compute the cache key
        id: rust
        run: echo "key=$({ rustc --version; cat Cargo.lock; } | sha256sum | cut -c -32)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          key: "@NAME@-${{ runner.os }}-${{ steps.rust.outputs.key }}"
          path: |
            ~/.cargo/registry
            ~/.cargo/git
            @PREFIX@target
      # Argo CD 3.4's own version of Helm. Kustomize comes with the runner.
      - uses: azure/setup-helm@v4
        with:
          version: v3.19.4
      - uses: actions/cache@v4
        with:
          key: "@NAME@-charts-${{ github.sha }}"
          restore-keys: "@NAME@-charts-"
          path: "@PREFIX@target/argosmith/charts"
      - name: Check the config and every object that it deploys
        run: cargo xtask check --render --format github
      - name: Check that the manifests are up to date
        run: cargo xtask generate --check
      - name: Plan
        id: plan
        if: ${{ !cancelled() && steps.base.outputs.commit }}
        env:
          BASE: ${{ steps.base.outputs.commit }}
        run: |
          status=0
          cargo xtask plan --base "$BASE" --render --deny-destructive --format markdown > "$RUNNER_TEMP/plan.md" || status=$?
          if [ -s "$RUNNER_TEMP/plan.md" ]; then
            cat "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"
            echo "written=true" >> "$GITHUB_OUTPUT"
          fi
          exit "$status"
      - name: Post the plan
        # A fork's token cannot comment; its plan is in the job's summary.
        if: ${{ !cancelled() && steps.plan.outputs.written && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: "<!-- posted by @NAME@.yml -->"
        run: |
          printf '\n%s\n' "$MARK" >> "$RUNNER_TEMP/plan.md"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | contains(env.MARK))) | .id'
          earlier=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$earlier" --field "body=@$RUNNER_TEMP/plan.md"
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field "body=@$RUNNER_TEMP/plan.md"
          fi

  # Syncs the base on a throwaway Kubernetes and Argo CD, and then the pull request.
  # For a large fleet, give this job a matrix of clusters, and the command `--cluster`.
  rehearse:
    if: ${{ github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Allow the user namespace that isolates the control plane
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compute the cache key
        id: rust
        run: echo "key=$({ rustc --version; cat Cargo.lock; } | sha256sum | cut -c -32)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v4
        with:
          key: "@NAME@-${{ runner.os }}-${{ steps.rust.outputs.key }}"
          path: |
            ~/.cargo/registry
            ~/.cargo/git
            @PREFIX@target
      - uses: actions/cache/restore@v4
        with:
          key: "@NAME@-charts-${{ github.sha }}"
          restore-keys: "@NAME@-charts-"
          path: "@PREFIX@target/argosmith/charts"
      - uses: azure/setup-helm@v4
        with:
          version: v3.19.4
      - uses: mamba-org/setup-micromamba@v2
      - run: cargo xtask rehearse --install
      - run: cargo xtask rehearse --base HEAD^1 --format github

  # For bots and for people with only a web editor: commits the manifests to the pull request.
  # To opt in, set the repository variable ARGOSMITH_REGENERATE to true. A commit made with the
  # default token starts no workflow, so if `check` is required, also set the secret
  # ARGOSMITH_TOKEN to a token that may write this repository's contents.
  regenerate:
    if: ${{ vars.ARGOSMITH_REGENERATE == 'true' && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.head_ref }}
          persist-credentials: false
      - name: Compute the cache key
        id: rust
        run: echo "key=$({ rustc --version; cat Cargo.lock; } | sha256sum | cut -c -32)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          key: "@NAME@-${{ runner.os }}-${{ steps.rust.outputs.key }}"
          path: |
            ~/.cargo/registry
            ~/.cargo/git
            @PREFIX@target
      - run: cargo xtask generate
      - name: Commit the manifests
        env:
          GH_TOKEN: ${{ secrets.ARGOSMITH_TOKEN || github.token }}
        run: |
          git add --all .
          if git diff --cached --quiet; then exit 0; fi
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --message 'Regenerate the manifests'
          gh auth setup-git
          git push
