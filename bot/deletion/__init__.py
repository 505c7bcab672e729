"""Deleted means gone: erasing all stored text that came from a chat message, at once."""
