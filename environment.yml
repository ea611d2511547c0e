# In this folder: conda env create -f environment.yml
# The list follows pyproject.toml, and a test keeps the two alike.
name: perceptron
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.13
  - babel>=2.14
  - beautifulsoup4>=4.12
  - click>=8.2
  - filelock>=3.16
  - ipywidgets>=8.1.5
  - jinja2>=3.1.4
  - jupyterlab>=4.4
  - jupytext>=1.17
  - markdown-it-py>=3.0
  - matplotlib-base>=3.10
  - mdit-py-plugins>=0.4.2
  - nbgrader>=0.9.5,<0.10
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1.5
  - pillow>=10.1
  - pooch>=1.8
  - psutil>=6.0
  - scikit-learn>=1.6
  - scipy>=1.15
  - tqdm>=4.66
  - python-tzdata>=2024.1
  - pip
  - pip:
      # This adds what conda-forge may lack, or have only in an older version.
      - --editable .[test]
