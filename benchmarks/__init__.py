"""Accuracy and speed, each beside an independent judge. Run with `make bench`."""
