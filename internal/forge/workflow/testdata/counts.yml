on: workflow_dispatch
jobs:
  counts:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
        with:
          ref: main
      - id: watch
        uses: acme/fineprint@0123456789abcdef0123456789abcdef01234567
        with:
          task: Read now
          budget: 1m
      - run: echo "::warning::$COUNTS"
        env:
          COUNTS: >-
            checked=${{ steps.watch.outputs.checked }}
            unchanged=${{ steps.watch.outputs.unchanged }}
            changed=${{ steps.watch.outputs.changed }}
            unreadable=${{ steps.watch.outputs.unreadable }}
            errors=${{ steps.watch.outputs.errors }}
            deferred=${{ steps.watch.outputs.deferred }}
