name: skep-postgresql
channels:
  - conda-forge
dependencies:
  - postgresql=18
