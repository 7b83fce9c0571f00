"""Explanations and traces. Each module gives one kind as plain data, and that data as lines of text."""
