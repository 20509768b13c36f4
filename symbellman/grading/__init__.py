"""Comparing a person's answer with a result. Answers are untrusted, and a false pass is the worst fault."""
