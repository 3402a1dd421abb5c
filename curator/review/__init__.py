"""Reviewing cards: verdicts, card edits, samples, adjudication and team pages."""
