site_name: hulhe
site_description: An equilibrium solver for heads-up limit hold'em
site_dir: build/site
strict: true

theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another site
  navigation_depth: 2

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks:
  - scripts/docs_hooks.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [solver]
          options:
            extensions: [scripts/docs_hooks.py:FencedExamples]
            heading_level: 3
            members: false  # a class lists its public ones
            show_root_heading: true
            separate_signature: true
            show_source: false
            show_bases: false
            docstring_options:
              returns_multiple_items: false
              warn_missing_types: false

nav:
  - index.md
  - For everyone:
      - tutorial.md
      - games.md
      - policies.md
      - benchmarks.md
  - For researchers:
      - solving.md
      - abstraction.md
      - exploitability.md
      - cluster.md
  - For bot authors:
      - bots.md
      - strategy-file.md
      - search.md
      - book.md
      - matches.md
      - countering.md
      - adapters.md
  - For players and coaches:
      - study.md
      - pages.md
      - spots.md
      - histories.md
  - For contributors:
      - contributing.md
      - architecture.md
  - Reference:
      - Python: reference/python.md
      - Commands: reference/commands.md
      - reference/recipe-keys.md
      - reference/files.md
      - reference/limits.md
      - reference/glossary.md
