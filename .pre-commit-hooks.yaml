- id: argosmith-audit
  name: argosmith audit
  description: Check an Argo CD repository of plain YAML. Needs `argosmith` on the PATH.
  entry: argosmith audit
  language: system
  pass_filenames: false
  # Deleting a file can break an app too, and pre-commit lists no deleted file.
  always_run: true
