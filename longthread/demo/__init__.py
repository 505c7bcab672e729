"""A private homeserver, a small local model and the real bot, in one terminal."""
