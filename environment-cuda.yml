name: autograd-course
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - cloudpickle>=3
  - filelock>=3.13
  - matplotlib-base>=3.9
  - jupyterlab>=4.2,<5
  - nbgrader>=0.9.5,<0.10
  - sqlalchemy>=2,<2.2
  - jupytext>=1.16
  - latex2mathml>=3.77
  - nh3>=0.3
  - chardet>=7.4.3
  - openpyxl>=3.1
  - pillow>=10
  - python-dateutil>=2.9
  - rich>=13.8
  - threadpoolctl>=3.5
  - typer>=0.16
  - python-tzdata
  - hypothesis>=6.100
  - mypy=1.20
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist>=3.6
  - ruff=0.16
  - cupy>=14
  # For a V100 or a GTX 10-series card, which CUDA 13 does not support, add: - cuda-version=12
  # The project 06_cuda needs a C++ compiler. On Linux or Windows without one, add: - gxx
  - pip
  - pip:
      # The course itself, and the test tools that are not listed above.
      - --editable .[test]
