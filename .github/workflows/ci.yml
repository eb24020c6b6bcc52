name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.11" }
          - { system: ubuntu-latest, python: "3.14" }
          - { system: macos-latest, python: "3.13" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run
      - if: matrix.python == '3.11'
        uses: actions/upload-pages-artifact@v4
        with:
          path: build/book

  # The README's steps for Windows, which has no make.
  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: cmd
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m venv .venv
      - run: .venv\Scripts\python -m pip install -r requirements.lock -e .
      - run: .venv\Scripts\lrs reproduce --profile quick
      - run: .venv\Scripts\python -m book
      - run: .venv\Scripts\python -m pytest

  # To publish the book, choose GitHub Actions as the source of Pages, and set the repository's
  # variable PUBLISH_BOOK to true.
  publish:
    if: github.ref == 'refs/heads/main' && vars.PUBLISH_BOOK == 'true'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
