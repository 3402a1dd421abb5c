"""Abbreviation expansion: finds a short form's long forms from definitions and letter alignment."""

from induction.expansion.long_forms import Expansions, LongForm, Mentions, collect_expansions

__all__ = ["Expansions", "LongForm", "Mentions", "collect_expansions"]
