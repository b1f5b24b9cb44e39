"""A matrix product in Triton, and the space that one would give to `triton.autotune`."""

import itertools

import triton
import triton.language as tl


@triton.jit
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: int,
    n: int,
    k: int,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
) -> None:
    """c = a @ b, for row-major halves whose sizes the tiles divide."""
    rows = tl.program_id(0) * tile_m + tl.arange(0, tile_m)[:, None]
    columns = tl.program_id(1) * tile_n + tl.arange(0, tile_n)[None, :]
    steps = tl.arange(0, tile_k)
    a += rows * k + steps[None, :]
    b += steps[:, None] * n + columns
    total = tl.zeros((tile_m, tile_n), tl.float32)
    for _ in range(0, k, tile_k):
        total = tl.dot(tl.load(a), tl.load(b), total)
        a += tile_k
        b += tile_k * n
    tl.store(c + rows * n + columns, total.to(tl.float16))


def space(stages: tuple[int, ...]) -> list[triton.Config]:
    """36 configurations for each number of stages."""
    sides = (64, 128, 256)
    return [
        triton.Config({"tile_m": m, "tile_n": n, "tile_k": k}, num_warps=warps, num_stages=depth)
        for m, n, k, warps, depth in itertools.product(sides, sides, (32, 64), (4, 8), stages)
    ]


def label(config: triton.Config) -> str:
    tile = "x".join(str(side) for side in config.kwargs.values())
    return f"{tile}, {config.num_warps} warps, {config.num_stages} stages"
