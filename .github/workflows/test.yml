# make test on the two systems that users run most. This workflow has never run.
name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26'
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap ripgrep
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # or bwrap's tests would be skipped
      - if: runner.os == 'macOS'
        run: brew install ripgrep
      # With CI set no test may be skipped, and a few need root. The output says which were.
      - run: CI='' make test
