site_name: webstages
theme:
  name: readthedocs
  highlightjs: false
hooks:
  - docs/site_hooks.py
exclude_docs: |
  *.py
  __pycache__/
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - Using it:
      - tools.md
      - reading.md
      - programs.md
      - formats.md
      - browser.md
      - embedding.md
      - services.md
      - security.md
  - Extending it:
      - stages.md
      - testing.md
  - Reference:
      - api.md
      - reference.md
      - benchmarks.md
  - The project:
      - architecture.md
      - contributing.md
