"""Grammars with features. `features` leads them through `rules`, `search`, `checks`, `readings` and `plain`."""
