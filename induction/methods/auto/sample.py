"""The sample of passages that is clustered, with its feature views and pairwise similarities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import inv

from induction.expansion import LongForm
from induction.expansion.name_overlap import compute_name_overlap
from induction.methods.auto.feature_views import FeatureViews, to_dense, transpose_view
from induction.methods.auto.long_forms import LongFormModel
from induction.methods.auto.passages import Passages

# Weights of the combined similarity, which builds the initial clusters and selects the pairs to score.
VIEW_WEIGHTS = {
    "window words": 0.09,
    "adjacent words": 0.10,
    "near embedding": 0.16,
    "wide embedding": 0.10,
    "left embedding": 0.01,
    "right embedding": 0.03,
    "slot": 0.10,
    "passage words": 0.22,
    "passage embedding": 0.07,
    "initial words": 0.08,
    "initial embedding": 0.04,
    "section": 0.01,
    "capitals": 0.0,
    "long form": 0.10,
}
VIEW_WEIGHT_VECTOR = np.array(list(VIEW_WEIGHTS.values()), np.float32)
# Two layers follow the views. Entry (i, j) of the ridge layer is the weight of passage i in a leave-one-out
# ridge regression for the label of j. Unlike a cosine, it discounts features that many passages share.
RIDGE_LAYER, COMBINED_LAYER = -2, -1
RIDGE_ALPHA = 0.5


@dataclass(frozen=True)
class PassageSample:
    passages: Passages
    views: FeatureViews
    long_form_model: LongFormModel
    long_form_logits: np.ndarray  # (passages, the model's long forms)
    long_forms: tuple[LongForm, ...]
    defined_long_forms: np.ndarray  # (passages,): index into `long_forms`, or -1
    is_abbreviation: bool

    def __len__(self) -> int:
        return len(self.passages)

    @cached_property
    def similarities(self) -> np.ndarray:
        """Shape (passages, layers, passages): the views, ridge and combined layers. Zero diagonal."""
        return self._similarities_and_inverse[0]

    @cached_property
    def inverse_kernel(self) -> np.ndarray:
        """Multiplied by a cluster's indicator vector, this gives its dual ridge coefficients."""
        return self._similarities_and_inverse[1]

    @cached_property
    def _similarities_and_inverse(self) -> tuple[np.ndarray, np.ndarray]:
        diagonal = np.arange(len(self))
        similarities = np.empty((len(self), len(VIEW_WEIGHTS) + 2, len(self)), np.float32)
        for layer, name in enumerate(VIEW_WEIGHTS):
            similarities[:, layer] = to_dense(self.views[name] @ transpose_view(self.views[name]))
        similarities[:, COMBINED_LAYER] = VIEW_WEIGHT_VECTOR @ similarities[:, :RIDGE_LAYER]
        similarities[diagonal, COMBINED_LAYER, diagonal] = VIEW_WEIGHT_VECTOR.sum() + RIDGE_ALPHA
        inverse = inv(similarities[:, COMBINED_LAYER], check_finite=False)
        similarities[:, RIDGE_LAYER] = inverse / -inverse.diagonal()
        similarities[diagonal, :, diagonal] = 0
        return similarities, inverse

    def compute_long_form_overlap(self, first_index: int, second_index: int) -> float:

        return compute_name_overlap(self.long_forms[first_index].name, self.long_forms[second_index].name)
