"""The algebra of context-free grammars, on plain data."""
