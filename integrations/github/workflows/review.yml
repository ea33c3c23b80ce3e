name: review
on: pull_request
permissions: { contents: read, pull-requests: write }
concurrency: { group: "review-${{ github.event.number }}", cancel-in-progress: true }
jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/cantor
        with:
          command: diff # or plan, after signing in with credentials that may only read
          environment: prod
          url: ${{ vars.CANTOR_URL }}
          sha256: ${{ vars.CANTOR_SHA256 }}
