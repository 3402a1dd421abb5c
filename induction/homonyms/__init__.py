"""Toddenroth (2022), "Evaluation of Domain-Specific Word Vectors for Biomedical Word Sense Disambiguation".

The web process imports `config` and `results`, so this module imports no numerical library.
"""
