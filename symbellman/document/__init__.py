"""What to show, as data: maths trees, sentences and blocks. Nothing here knows a format."""
