"""The default disambiguator: trains on an inventory's contexts and labels term occurrences in new text."""

from induction.disambiguation.labels import Label
from induction.disambiguation.model import Model
from induction.disambiguation.model_file import load_model, save_model
from induction.disambiguation.training import train

__all__ = ["Label", "Model", "load_model", "save_model", "train"]
