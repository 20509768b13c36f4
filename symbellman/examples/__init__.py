"""The built-in examples: problem files that ship with the package."""
