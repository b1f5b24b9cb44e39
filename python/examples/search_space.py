"""Tunes a Triton matrix product by timing 24 of its 108 configurations. Needs a GPU and PyTorch."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch
import triton
from matmul import label, matmul, space
from triton.compiler import CompiledKernel

import hipgauge

CONFIGS = space(stages=(2, 3, 4))
TRIALS = 24


class Product:
    """One problem, with its matrices on the GPU."""

    def __init__(self, m: int, n: int, k: int) -> None:
        self.m, self.n = m, n
        random = partial(torch.randn, device="cuda", dtype=torch.float16)
        self.arguments = (random(m, k), random(k, n), random(m, n), m, n, k)

    def grid(self, tiles: dict[str, int]) -> tuple[int, int]:
        return self.m // tiles["tile_m"], self.n // tiles["tile_n"]

    def build(self, config: triton.Config) -> CompiledKernel:
        return matmul.warmup(*self.arguments, grid=self.grid, **config.all_kwargs())

    def launcher(self, config: triton.Config) -> Callable[[], object]:
        return partial(matmul[self.grid], *self.arguments, **config.all_kwargs())


def this_device() -> hipgauge.Device:
    gpu = torch.cuda.get_device_properties()
    if not torch.version.hip:
        return hipgauge.Device(f"sm_{gpu.major}{gpu.minor}", gpu.multi_processor_count)
    # On RDNA, HIP counts pairs of CUs.
    pair = 2 if gpu.warp_size == 32 else 1
    return hipgauge.Device(gpu.gcnArchName, gpu.multi_processor_count * pair)


def tune(product: Product, trials: int = TRIALS) -> triton.Config:
    with ThreadPoolExecutor() as pool:
        kernels = list(pool.map(product.build, CONFIGS))
    grids = [product.grid(config.kwargs) for config in CONFIGS]
    search = hipgauge.Search(this_device(), list(zip(kernels, grids, strict=True)))
    for i in itertools.islice(search, trials):
        search.record(
            i, triton.testing.do_bench(product.launcher(CONFIGS[i]), return_mode="median")
        )
    return CONFIGS[search.best()]


if __name__ == "__main__":
    print(f"The best of {TRIALS} trials: {label(tune(Product(4096, 4096, 4096)))}")
