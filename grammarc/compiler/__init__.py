"""Checked sections to flat tables."""
