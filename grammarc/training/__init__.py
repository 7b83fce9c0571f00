"""One file for each learner."""
