"""The Search example beside Triton's exhaustive autotune, and our figures beside the driver's.

Needs a GPU, and python/examples on PYTHONPATH.
"""

import statistics

import torch
import triton
from matmul import label, matmul
from search_space import CONFIGS, TRIALS, Product, tune

import hipgauge

SHAPES = [(4096, 4096, 4096), (1024, 1024, 1024), (512, 8192, 2048), (6144, 1536, 768)]
ROUNDS = 5


def compare_figures(product: Product) -> None:
    loaded = equal = 0
    for config in CONFIGS:
        theirs = product.build(config)
        ours = hipgauge.from_triton(theirs)
        try:
            product.launcher(config)()
        except triton.OutOfResources:
            continue
        figures = [(k.n_regs, k.n_spills, k.n_max_threads) for k in (ours, theirs)]
        loaded += 1
        if figures[0] == figures[1]:
            equal += 1
        else:
            print(f"{label(config)}: ours {figures[0]}, Triton's {figures[1]}")
    print(f"n_regs, n_spills and n_max_threads equal Triton's for {equal} of {loaded} kernels")


def exhaustive(product: Product) -> triton.Config:
    tuner = triton.autotune(CONFIGS, key=[])(matmul)
    tuner[product.grid](*product.arguments)
    return tuner.best_config


def main() -> None:
    print(f"{torch.cuda.get_device_name()}: {TRIALS} trials against all {len(CONFIGS)}")
    ratios = []
    for shape in SHAPES:
        product = Product(*shape)
        picks = tune(product), exhaustive(product)
        # Time both again, in turns, so that neither keeps a lucky trial.
        rounds = [
            [triton.testing.do_bench(product.launcher(p), return_mode="median") for p in picks]
            for _ in range(ROUNDS)
        ]
        ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
        ratios.append(ours / theirs)
        print(f"{shape}: {ratios[-1]:.3f} ({label(picks[0])}; Triton: {label(picks[1])})")
        a, b, c = product.arguments[:3]
        torch.testing.assert_close(c, a @ b, rtol=0.01, atol=0.5)
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.3f}")
    compare_figures(Product(*SHAPES[0]))


if __name__ == "__main__":
    main()
