site_name: Playfield
site_description: Reinforcement-learning games with exact rules and compiled speed
strict: true
hooks: [docs/site_hooks.py]
extra_css: [site.css]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: |
  /examples/
  /*.py.md
  /LICENSE.md
  /CITATION.cff.md
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false
            extensions: ["docs/site_hooks.py:CommentsAsDocstrings"]
            filters: ["!^_(?!_version)", "!^(attach|bind|next_seed|on_restore|open_batch|reset_batch|.*observ(ed|ation)_space)$"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Start:
      - Playfield: index.md
      - Install: installing.md
      - Use a game from Python: api.md
      - Write your first agent: generals-first-agent.md
  - Choose a game:
      - Tower defense: tower-defense.md
      - Generals: generals.md
      - generals.io's rules: generals-io.md
      - The generals competition: generals-competition.md
      - Eco civilization: eco-civ.md
      - The treacherous turn: link-gridworld.md
      - Game Boy: game-boy.md
      - Diagnostic tasks: toys.md
  - Make an agent:
      - Seat any player: players.md
      - Plan ahead: planning.md
      - Plan ahead: planning.md
      - Train with Playfield: training.md
      - Change the learner: learner.md
      - Train with another library: libraries.md
      - Use a language model: text.md
  - Study an agent:
      - Compare algorithms: suite.md
      - Compare scores: baselines.md
      - Watch replays: replays.md
      - Test for a treacherous turn: link-laboratory.md
      - Study the commons: eco-civ-mappo.md
  - Extend Playfield:
      - Add a game: new-game.md
      - Architecture: architecture.md
  - Look up:
      - Python reference: reference.md
      - Speed: performance.md
      - File formats: formats.md
      - Changelog: CHANGELOG.md
