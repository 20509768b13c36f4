"""Solving x = b + γPx exactly: `blocks` splits the system and gives each part to the fastest route."""
