"""Tools for authors, written once for the command line and the editor."""
