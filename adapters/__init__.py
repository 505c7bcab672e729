"""The outside world: chat platforms, models, tool servers and files."""
