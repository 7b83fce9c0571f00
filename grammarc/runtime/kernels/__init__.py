"""The hot loops. jit.py says how they run."""
