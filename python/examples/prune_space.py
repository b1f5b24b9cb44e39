"""Prunes an autotuning space for an MI300X with no GPU: drops what cannot fit, and what spills.

usage: prune_space.py [STEP]     With STEP, it takes only every STEP-th configuration.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import triton
from matmul import label, matmul, space
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, CompiledKernel

import hipgauge

DEVICE = hipgauge.Device("mi300x")


def build(config: triton.Config) -> CompiledKernel:
    types = dict.fromkeys("abc", "*fp16") | dict.fromkeys("mnk", "i32")
    # At a launch, Triton would see for itself that the pointers and sizes are multiples of 16.
    aligned = {(i,): [["tt.divisibility", 16]] for i in range(len(types))}
    signature = types | dict.fromkeys(config.kwargs, "constexpr")
    return triton.compile(
        ASTSource(matmul, signature, config.kwargs, aligned),
        target=GPUTarget("hip", DEVICE.target, DEVICE.wave_size),
        options={"num_warps": config.num_warps, "num_stages": config.num_stages},
    )


def objection(compiled: CompiledKernel) -> str | None:
    kernel = hipgauge.from_triton(compiled)
    if hipgauge.occupancy(DEVICE, kernel).blocks == 0:
        return hipgauge.explain(DEVICE, kernel)
    if kernel.attributes.vgpr_spills:
        return f"spills {kernel.attributes.vgpr_spills} VGPRs"
    return None


def main() -> None:
    configs = space(stages=(1, 2, 3))[:: int(sys.argv[1]) if len(sys.argv) > 1 else 1]
    with ThreadPoolExecutor() as pool:
        objections = [objection(compiled) for compiled in pool.map(build, configs)]
    for config, reason in zip(configs, objections, strict=True):
        print(f"drop {label(config)}: {reason}" if reason else f"keep {label(config)}")
    print(f"{objections.count(None)} of {len(configs)} are worth timing on an {DEVICE.name}")


if __name__ == "__main__":
    main()
