name: Check

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The checks use Debian's Chromium and PostgreSQL.
    container:
      image: node:20-bookworm
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: actionlint
          condarc: 'channels: [conda-forge]'
      - name: Run every check
        shell: bash -el {0}
        # The checkout belongs to another user than the container's, and the package check clones it.
        run: |
          git config --global --add safe.directory '*'
          sh .ci/run

  deploy:
    needs: check
    if: github.event_name == 'push' && github.ref == 'refs/heads/main'
    uses: ./.github/workflows/deploy.yml
    secrets: inherit
