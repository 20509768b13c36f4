"""Estimates from given episodes, with no model."""
