"""Side-by-side timings. docs/speed.md says how to run them and holds the current figures."""
