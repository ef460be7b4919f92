name: Test

on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          cache: npm
      # The tests install these only as root. They start servers of their own, and use the
      # runner's browser.
      - name: Install PostgreSQL and PgBouncer
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends postgresql pgbouncer
      - run: npm ci && npm run test:long && npm run test:package
      - name: Keep the traces of failed browser tests
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: playwright-traces
          path: .cache/playwright
          include-hidden-files: true
          if-no-files-found: ignore
          retention-days: 7
