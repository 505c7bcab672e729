"""The Protocols that adapters and storage implement for the core."""
