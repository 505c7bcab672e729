"""Slack, through Bolt: Socket Mode or HTTP in, Block Kit and native streams out."""
