name: drift
on:
  schedule: [{ cron: "17 * * * *" }]
permissions: { contents: write, pull-requests: write }
jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Sign in to the cluster or the cloud here.
      - uses: ./.github/actions/cantor
        with:
          command: drift
          environment: prod
          url: ${{ vars.CANTOR_URL }}
          sha256: ${{ vars.CANTOR_SHA256 }}
