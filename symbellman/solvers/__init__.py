"""The algorithms on a known model."""
