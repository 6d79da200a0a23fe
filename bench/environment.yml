channels:
  - conda-forge
dependencies:
  - cue=0.16.1
  - kubernetes-helm=4.2.0
  - nodejs=22
  - pip
  - python=3.11
  - time
