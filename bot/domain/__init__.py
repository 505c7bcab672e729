"""Plain data: events, cards, conversations, tasks, usage, settings and errors."""
