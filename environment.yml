# An alternative to .venv. Inside this environment, the make targets use it.
name: corefsum
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - -c constraints.txt
      - torch==2.13.0
      - transformers
      - jupyterlab
      - papermill
      - matplotlib
      - seaborn
      - rouge-score
      - dgl; platform_machine == "x86_64" and sys_platform == "linux"
      - -e .[notebooks,site,dev]
