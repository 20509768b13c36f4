"""Exact numbers, formulas and linear algebra. Knows no MDPs, and is the only importer of flint."""
