# Hive 4.2's clients need Java 21.
name: skep-java21
channels:
  - conda-forge
dependencies:
  - openjdk=21
