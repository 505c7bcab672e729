"""Folding and searching texts too large for a request. Pure and linear, but slow: call it in a thread."""
