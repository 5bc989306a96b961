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
      - blueprint.md
      - benchmarks.md
  - For researchers:
      - Guide: researchers.md
      - solving.md
      - abstraction.md
      - exploitability.md
      - values.md
      - scripting.md
      - cluster.md
      - sizing.md
  - For bot authors:
      - Guide: bot-authors.md
      - bots.md
      - policies.md
      - strategy-file.md
      - look-up-tables.md
      - search.md
      - book.md
      - matches.md
      - classic-bots.md
      - countering.md
      - models.md
      - adapters.md
  - For players and coaches:
      - Guide: players.md
      - pages.md
      - table.md
      - study.md
      - spots.md
      - ranges.md
      - odds.md
      - histories.md
  - For contributors:
      - Guide: contributing.md
      - architecture.md
      - extending.md
      - performance.md
  - Reference:
      - Python: reference/python.md
      - Commands: reference/commands.md
      - reference/recipe-keys.md
      - reference/files.md
      - reference/limits.md
      - faults.md
      - reference/glossary.md
