"""What a compiled model needs in order to run, and nothing of the compiler."""
