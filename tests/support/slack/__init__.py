"""A strict stand-in for Slack. `workspace.Slack` runs anywhere; `chat` has the fixtures."""
