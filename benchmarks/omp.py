"""Time our orthogonal matching pursuit against scikit-learn's: python -m benchmarks.omp"""

import argparse
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.decomposition import sparse_encode
from sklearn.linear_model import orthogonal_mp
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from induction.methods.dong_wang.omp import encode_vectors
from induction.parallel.threads import get_core_count

# scikit-learn returns a dense (words, atoms) array, so batches limit its memory.
_BATCH_SIZE = 5000
# Wall and CPU seconds, and the total squared error.
Timing = tuple[np.ndarray, float]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=50_000)
    parser.add_argument("--atoms", type=int, default=2000)
    parser.add_argument("--k", type=int, default=5)
    args = parser.parse_args()

    rng = np.random.default_rng(0)
    vectors = normalize(rng.standard_normal((args.words, 100), dtype=np.float32))
    dictionary = normalize(rng.standard_normal((args.atoms, 100), dtype=np.float32))

    def time_sensewright() -> Timing:
        codes, seconds = _time_call(encode_vectors, vectors, dictionary, args.k)
        reconstruction = np.einsum("wk,wkd->wd", codes.weights, dictionary[codes.atoms])
        return seconds, float(np.square(vectors - reconstruction).sum())

    def time_baseline(baseline: Callable[[np.ndarray], np.ndarray]) -> Timing:
        seconds, error = np.zeros(2), 0.0
        for batch in np.split(vectors, range(_BATCH_SIZE, args.words, _BATCH_SIZE)):
            weights, duration = _time_call(baseline, batch)
            seconds += duration
            error += float(np.square(batch - weights @ dictionary).sum())
        return seconds, error

    baselines: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "orthogonal_mp": lambda batch: orthogonal_mp(dictionary.T, batch.T, n_nonzero_coefs=args.k).T,
        "sparse_encode": lambda batch: sparse_encode(batch, dictionary, algorithm="omp", n_nonzero_coefs=args.k),
    }
    print(f"{'':16}{'threads':>8}{'seconds':>9}{'CPU':>8}{'ours is':>9}{'squared error a word':>22}")
    for threads in sorted({1, get_core_count()}):
        os.environ["SENSEWRIGHT_CORES"] = str(threads)
        with threadpool_limits(threads):
            timings = {"sensewright": time_sensewright()} | {
                name: time_baseline(baseline) for name, baseline in baselines.items()
            }
        baselines.pop("sparse_encode", None)  # takes a minute, regardless of the thread count
        for name, ((wall, cpu), error) in timings.items():
            ratio = wall / timings["sensewright"][0][0]
            print(f"{name:16}{threads:8}{wall:9.2f}{cpu:8.2f}{ratio:8.0f}x{error / args.words:22.6f}")


def _time_call(function: Callable[..., Any], *arguments: Any) -> tuple[Any, np.ndarray]:
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    result = function(*arguments)
    return result, np.array([time.perf_counter() - wall_start, time.process_time() - cpu_start])


if __name__ == "__main__":
    main()
