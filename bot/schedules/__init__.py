"""When a schedule runs: reading what people type, and working out the next time."""
