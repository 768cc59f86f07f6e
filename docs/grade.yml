# Copy this to .github/workflows/grade.yml in a PRIVATE copy of the course.
# It grades submissions/<student>/<exercise>.ipynb on every push.
name: Grade

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  grade:
    # Anyone can read a public repository's artifacts.
    if: github.event.repository.private
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: python -m pip install uv
      # Add --only 1 2 3 to grade just the exercises that were set.
      - run: python -m uv run featsel grade submissions --out grades --marks written_marks.csv
      - uses: actions/upload-artifact@v7
        with:
          name: grades
          path: |
            grades
            written_marks.csv
