"""Corpus formats, read and written in one place, and scores."""
