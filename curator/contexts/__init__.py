"""Reading occurrences and their text from a project's corpora."""
