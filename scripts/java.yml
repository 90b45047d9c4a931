# For machines that have no Maven of their own.
name: skep-java
channels:
  - conda-forge
dependencies:
  - maven=3.9
  - openjdk=17
