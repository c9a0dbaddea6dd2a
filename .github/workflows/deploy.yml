name: Deploy

on:
  workflow_call:
  workflow_dispatch:
    inputs:
      name:
        description: The deployment, such as staging. Empty means the main one.
        type: string

permissions:
  contents: read

jobs:
  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Each deployment's keys are the secrets of the environment with its name.
    environment: ${{ inputs.name || 'production' }}
    concurrency:
      group: deploy-${{ inputs.name || 'production' }}
      cancel-in-progress: false
    env:
      CONFIGURED: ${{ secrets.CLOUDFLARE_API_TOKEN != '' && secrets.CLOUDFLARE_ACCOUNT_ID != '' }}
    steps:
      - if: env.CONFIGURED != 'true'
        run: echo '::notice::Nothing was deployed, since CLOUDFLARE_API_TOKEN or CLOUDFLARE_ACCOUNT_ID is not set.'
      - if: env.CONFIGURED == 'true'
        uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: env.CONFIGURED == 'true'
        uses: actions/setup-node@v5
        with:
          node-version: 20
      # A step of its own, so that no package's install script sees a secret.
      - if: env.CONFIGURED == 'true'
        name: Install and build
        run: npm ci --no-audit --no-fund
      - if: env.CONFIGURED == 'true'
        name: Deploy
        run: node dist/cli.js deploy --name "$NAME"
        env:
          NAME: ${{ inputs.name != 'production' && inputs.name || '' }}
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
          POSTERN_ADMIN_KEY: ${{ secrets.POSTERN_ADMIN_KEY }}
          POSTERN_MASTER_KEY: ${{ secrets.POSTERN_MASTER_KEY }}
