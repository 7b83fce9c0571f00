"""Source text to statements and nodes with ranges."""
