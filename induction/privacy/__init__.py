"""Decides which corpus words may appear outside their passage: on a card, in a name or in a model."""
