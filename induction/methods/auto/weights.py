"""Pretrained weights, fitted by `benchmarks/fit_auto.py`. They contain no word, term or sense."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Network:
    """A ReLU multilayer perceptron with a sigmoid output."""

    layers: tuple[np.ndarray, ...]  # each (inputs + 1, outputs), with the bias as its last row

    def __call__(self, features: np.ndarray) -> np.ndarray:
        activations = features
        for layer in self.layers[:-1]:
            activations = np.maximum(activations @ layer[:-1] + layer[-1], 0)
        logits = (activations @ self.layers[-1][:-1] + self.layers[-1][-1])[..., 0]
        return 0.5 + 0.5 * np.tanh(logits / 2)


@dataclass(frozen=True)
class Weights:
    """Field names are the keys of `WEIGHTS_FILE`."""

    long_form: Network  # P(long form | passage); linear
    same_sense: Network  # P(two clusters have the same sense)
    belongs: Network  # P(a passage has its cluster's sense)
    occurrence: Network  # P(an occurrence has its candidate's sense)


@cache
def load_weights() -> Weights:
    layers_by_name = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return Weights(
        **{
            name: Network(tuple(np.array(layer, np.float32) for layer in layers))
            for name, layers in layers_by_name.items()
        }
    )


def compute_signed_sqrt(values: np.ndarray) -> np.ndarray:
    """Return sign(x) * sqrt(|x|), which expands small cosines, where most of the signal is."""
    return np.sign(values) * np.sqrt(np.abs(values))
