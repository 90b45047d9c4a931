name: skep-trino
channels:
  - conda-forge
dependencies:
  - trino-server=434
