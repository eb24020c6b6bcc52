# conda env create -f environment.yml && conda activate lrs
# The same packages as pyproject.toml with all its extras; a test keeps the two in step.
name: lrs
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - certifi>=2024.2
  - dask>=2026.1
  - hypothesis>=6.100
  - ipykernel>=6.29
  - ipython>=8.20
  - jinja2>=3.1
  - jupyter_client>=8.6
  - jupyter_core>=5.7
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - markupsafe>=2.1
  - matplotlib-base>=3.9
  - more-itertools>=10
  - mypy>=1.15
  - myst-nb>=1.3
  - nbclient>=0.10
  - nbformat>=5.10
  - nbval>=0.11
  - numba>=0.61
  - numpy>=2.0
  - odfpy>=1.4
  - openpyxl>=3.1
  - pandas>=3.0
  - papermill>=2.6
  - platformdirs>=4
  - polars>=1
  - pyarrow>=17
  - pytest>=8
  - pyyaml>=6
  - ruff>=0.11
  - scikit-learn>=1.6
  - scipy>=1.15
  - sphinx-book-theme>=1.1
  - sphinx>=8
  - tqdm>=4.66
  - trustme>=1.1
  - webencodings>=0.5
  - xlsxwriter>=3.2
  - xlwt>=1.3
  - pip
  - pip:
      # conda-forge has too old a version of the first, and lacks the second.
      - python-calamine>=0.12
      - sphinx-mathjax-offline>=0.0.2
      - --editable .
