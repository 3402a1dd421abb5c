"""Suggested names, common-word profiles and known-sense matches for each candidate."""
