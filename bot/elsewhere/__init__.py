"""Text from beyond a conversation's own thread: reading what the asker may, and copying it in."""
