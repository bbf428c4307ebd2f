# `make docs` builds the site. It loads nothing from other hosts.
site_name: frazil
site_description: A lazy, streaming DataFrame engine in C++, with Polars' API
site_dir: build/site
# The pages can then be read from the folder too, though searching needs a web server.
use_directory_urls: false

# Adds README.md as the home page, the files that pages link to, and the Python reference.
hooks: [tools/site_hook.py]
watch: [README.md, CHANGELOG.md]

nav:
  - Home: index.md
  - Install: install.md
  - Tutorial: tutorial.md
  - Python:
      - Coming from Polars: polars.md
      - Expressions: expressions.md
      - Other libraries: ecosystem.md
  - SQL:
      - Queries and statements: sql.md
      - Functions: sql-functions.md
      - The command: cli.md
      - ADBC: adbc.md
  - Data:
      - Files: files.md
      - Reading formats: formats.md
      - Remote files: remote.md
      - Delta and Iceberg: lakes.md
  - Running queries:
      - Memory: memory.md
      - Errors and profiling: errors.md
      - Cluster: cluster.md
  - Python API: api.md
  - C++ API: cpp.md
  - Project:
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
      - Contributing: contributing.md
      - Changelog: repository/CHANGELOG.md
      - Licence: repository/LICENSE.md
      - Bundled libraries: repository/NOTICE.md
not_in_nav: /repository/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  icon:
    logo: material/snowflake
  features: [content.code.copy, navigation.footer, navigation.prune, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
extra_css: [site.css]

plugins:
  - search:
      # Splits at dots too, so that `join` finds `DataFrame.join`.
      separator: '[\s\-.,:=()\[\]"]+'
      # The default drops common words, and with them names such as `when` and `all`.
      pipeline: [trimmer]

markdown_extensions:
  - attr_list
  - def_list
  - tables
  - toc:
      permalink: true
  - pymdownx.highlight:
      pygments_lang_class: true
  - pymdownx.superfences
