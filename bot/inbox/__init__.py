"""The way in: an event is received and stored, and a worker claims its job and runs it once."""
