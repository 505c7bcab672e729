"""Models behind OpenAI-compatible endpoints, and the local count of their tokens."""
