# This workflow has not run yet. Before it can, choose "GitHub Actions" as the source under the
# repository's Settings > Pages.
name: pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[site]"
      - name: Build the site
        env:
          # A repository variable, such as "02_autograd". Without it, the public course is built.
          OPEN_LESSONS: ${{ vars.OPEN_LESSONS }}
        run: |
          read -r -a lessons <<< "$OPEN_LESSONS"
          python -m course site "$RUNNER_TEMP/site" "${lessons[@]}"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
