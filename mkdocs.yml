site_name: ungrasp
site_description: Move objects without gripping them.
site_dir: out/site
use_directory_urls: false  # so that the site also opens straight from disk
strict: true
hooks: [manual/hooks.py]

theme:
  name: readthedocs
  highlightjs: false  # which would be fetched from elsewhere; Pygments colours the code instead
  navigation_depth: 2
extra_css: [site.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          inventories: []
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_root_toc_entry: true
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            docstring_section_style: list
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc: { toc_depth: 3 }

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

not_in_nav: /examples/

nav:
  - Overview: index.md
  - getting-started.md
  - Jobs:
      - mechanics.md
      - predicting.md
      - pushing-to-a-pose.md
      - calibrating.md
      - making-it-graspable.md
      - pulling-and-seating.md
      - toppling.md
      - throwing.md
      - rehearsing.md
      - playground.md
  - Robots and sensors:
      - frames.md
      - depth.md
      - trajectories.md
      - a-whole-arm.md
      - ros.md
      - gymnasium.md
      - gym-pusht.md
  - How it works:
      - physics.md
      - planning.md
      - contacts-and-tools.md
      - throwing-model.md
  - Reference:
      - conventions.md
      - file-formats.md
      - scene-file.md
      - logs.md
      - throwing-files.md
      - commands.md
      - api.md
  - How good it is:
      - accuracy-and-speed.md
      - throwing-figures.md
      - limits.md
  - The project:
      - code.md
      - CONTRIBUTING.md
      - CHANGELOG.md
