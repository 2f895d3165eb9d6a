# Publishes the catalog to GitHub Pages. Under Settings > Pages, set Source to "GitHub Actions".
# Pages sites are public by default, even when the repository is private.
name: Publish the catalog

on:
  push:
    branches: [@@branch@@]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  generate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
@@install@@
      - name: Generate the site
        working-directory: @@project@@
        # Pass the secrets that profiles.yml reads with env_var() here, under `env`.
        run: sitegen docs generate --output "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: generate
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
