apiVersion: v2
name: runners
description: ARC's scale set, as the release team packages it
version: 1.0.0
dependencies:
  - name: gha-runner-scale-set
    alias: pool
    version: 0.14.2
    repository: oci://ghcr.io/actions/actions-runner-controller-charts
