# Publishes the student edition. To publish the solutions too, set the repository variable
# PUBLISH_SOLUTIONS to true.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      EDITION: ${{ vars.PUBLISH_SOLUTIONS == 'true' && '.' || '_build/student' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install uv
      - run: python -m uv run featsel handout _build/student
      - run: python -m uv run jupyter-book build . -W
        working-directory: ${{ env.EDITION }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ env.EDITION }}/_build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
