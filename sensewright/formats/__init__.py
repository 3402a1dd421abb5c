"""Readers and writers for corpora, inventories and vocabularies."""
