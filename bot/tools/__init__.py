"""The tools that a model may call, and how a call is approved, run and shown."""
