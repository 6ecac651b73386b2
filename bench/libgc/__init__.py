"""The program behind bench/libgc/run."""
