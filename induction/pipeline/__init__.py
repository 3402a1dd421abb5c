"""Executing a run: from an index and terms to stored candidates."""
