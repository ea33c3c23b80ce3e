name: deploy
on:
  push: { branches: [main] }
permissions: { contents: read }
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs: { changes: "${{ steps.plan.outputs.changes }}" }
    steps:
      - uses: actions/checkout@v4
      # Sign in to the cluster or the cloud here.
      - id: plan
        uses: ./.github/actions/cantor
        with:
          command: plan
          environment: prod
          plan-file: prod.plan
          url: ${{ vars.CANTOR_URL }}
          sha256: ${{ vars.CANTOR_SHA256 }}
      - uses: actions/upload-artifact@v4
        with: { name: plan, path: prod.plan }
  apply:
    needs: plan
    if: needs.plan.outputs.changes == 'true'
    runs-on: ubuntu-latest
    environment: prod # its reviewers read the plan in the run's summary
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: plan }
      # Sign in to the cluster or the cloud here.
      - uses: ./.github/actions/cantor
        with:
          command: apply
          plan-file: prod.plan
          args: --prune --wait
          url: ${{ vars.CANTOR_URL }}
          sha256: ${{ vars.CANTOR_SHA256 }}
