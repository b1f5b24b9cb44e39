"""Has Triton compile a matrix product into TRITON_CACHE_DIR, for AMD and NVIDIA. Needs no GPU.

Prints each target, with the shared memory and the threads that Triton would launch it with.
"""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def product(left: tl.tensor, right: tl.tensor, out: tl.tensor, size: tl.constexpr) -> None:
    cells = tl.arange(0, size)[:, None] * size + tl.arange(0, size)[None, :]
    tl.store(out + cells, tl.dot(tl.load(left + cells), tl.load(right + cells)))


def main() -> None:
    signature = {"left": "*fp16", "right": "*fp16", "out": "*fp32", "size": "constexpr"}
    targets = {
        "gfx942": (GPUTarget("hip", "gfx942", 64), 4),
        "gfx1100": (GPUTarget("hip", "gfx1100", 32), 8),
        "sm_90a": (GPUTarget("cuda", 90, 32), 4),
    }
    for name, (target, warps) in targets.items():
        source = ASTSource(product, signature, constexprs={"size": 32})
        launch = triton.compile(source, target=target, options={"num_warps": warps}).metadata
        print(name, launch.shared, launch.num_warps * launch.warp_size)


if __name__ == "__main__":
    main()
