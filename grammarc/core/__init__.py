"""The vocabulary that every layer shares. It imports no other layer."""
