"""The command line: arguments in, documents out, and no maths. `--help` loads nothing heavy."""
