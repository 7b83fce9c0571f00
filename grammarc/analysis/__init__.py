"""Statements to checked sections and diagnostics. Broken source is normal input."""
