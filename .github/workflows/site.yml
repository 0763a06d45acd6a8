name: Publish the site

# First choose "GitHub Actions" as the source under Settings, Pages. Then start this from the
# Actions tab. docs/site.md has the rest.
on:
  workflow_dispatch:
    inputs:
      data:
        description: Include the real data sets
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install --constraint constraints.txt ".[site]"
      - run: mrlab site _site ${{ inputs.data && '--data' || '' }}
      - uses: actions/upload-pages-artifact@v4

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
