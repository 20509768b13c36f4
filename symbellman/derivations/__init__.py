"""Results written up as documents.

A result's class names its `topic`, a module here that registers up to three functions with
`registry`: a summary, the working, and the data for JSON. The renderers need no change for it.
"""
