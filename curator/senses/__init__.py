"""Browsing and editing the inventory: terms, senses, vocabularies and the concordance."""
