"""Deleting a patient's notes, a document, a corpus, a run, a term or a project."""
