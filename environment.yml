name: autograd-course
channels:
  - conda-forge
dependencies:
  # Versions are in pyproject.toml alone. pip holds these packages to them, and adds the rest.
  - python=3.12
  - numpy
  - matplotlib-base
  - jupyterlab
  - nbgrader
  - pytest
  - nbval
  # The project 06_cuda needs a C++ compiler. On Linux or Windows without one, add: - gxx
  - pip
  - pip:
      - --editable .[test]
