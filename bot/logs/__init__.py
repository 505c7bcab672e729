"""Texts too large for a request, by their lines. Pure, linear in the text, and slow enough for a thread."""
