"""Name suggestions for candidates and for unnamed known senses."""

from induction.naming.known_senses import suggest_sense_names

__all__ = ["suggest_sense_names"]
