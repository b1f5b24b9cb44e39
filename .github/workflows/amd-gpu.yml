# The same suite on a real AMD GPU, with the residency check and the launch benchmarks.
# The runner is a Debian 12 machine with ROCm, labelled rocm, whose user may use the GPU.
#
# There is no pull_request trigger, on purpose: only code that a maintainer has pushed to this
# repository runs here. docs/architecture.md says how to set the runner up.
name: AMD GPU

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: amd-gpu

jobs:
  gpu:
    # Without a runner the job would wait in the queue for a day.
    if: vars.HAS_ROCM_RUNNER == 'true'
    runs-on: [self-hosted, linux, rocm]
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # The tests would otherwise fall back on the simulated agent, and pass.
      - name: Require a GPU
        id: gpu
        run: |
          test -r /dev/kfd
          mkdir results

      - name: Tests
        run: tools/run-tests.sh --output-junit "$PWD/results/tests.xml"

      - name: Residency check
        if: ${{ !cancelled() && steps.gpu.outcome == 'success' }}
        run: tools/residency-check.sh | tee results/residency.txt

      - name: Launch benchmarks
        if: ${{ !cancelled() && steps.gpu.outcome == 'success' }}
        run: |
          source tools/install.sh
          install_debian libbenchmark-dev
          configure build -DHIPGAUGE_BUILD_BENCHMARKS=ON
          cmake --build build --target launch_selection launch_summary launch_dispatch
          cd results
          ../build/benchmarks/launch/launch_selection >launch.csv
          ../build/benchmarks/launch/launch_summary launch.csv launch.svg | tee launch.md
          ../build/benchmarks/launch/launch_dispatch | tee dispatch.md

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.gpu.outcome == 'success' }}
        with:
          name: amd-gpu-results
          path: results
