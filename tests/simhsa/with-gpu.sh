#!/usr/bin/env bash
# Runs a HIP program on a GPU.
#   with-gpu.sh --amd SIMULATOR PROGRAM...        on the machine's GPU, or else on the simulator
#   with-gpu.sh --simulated SIMULATOR PROGRAM...  on the simulator
#   with-gpu.sh --nvidia PROGRAM...               on the machine's GPU, or else exit 77 (skipped)
# A program knows that its GPU is simulated by SIMHSA_LOG, the file of the recorded dispatches.
set -euo pipefail
mode=$1
shift

if [[ $mode == --nvidia ]]; then
  [[ -e /dev/nvidiactl ]] && exec "$@"
  echo "Skipped: this test needs an NVIDIA GPU."
  exit 77
fi

simulator=$1
shift
if [[ $mode == --amd && -r /dev/kfd ]]; then
  unset SIMHSA_LOG
  exec "$@"
fi

if [[ -z ${SIMHSA_LOG:-} ]]; then
  SIMHSA_LOG=$(mktemp)
  trap 'rm -f "$SIMHSA_LOG"' EXIT
fi
export SIMHSA_LOG
# A choice among the machine's real GPUs must not hide the simulated ones.
unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
# HIP 7 makes small copies with a kernel, which the simulator would not run.
export GPU_FORCE_BLIT_COPY_SIZE=0
# Preloaded, because HIP 6's run path would beat LD_LIBRARY_PATH. ASan objects unless told.
ASAN_OPTIONS="verify_asan_link_order=0:${ASAN_OPTIONS:-}" LD_PRELOAD=$simulator "$@"
