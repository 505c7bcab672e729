"""What the adapters of all chat platforms share: rate limits, retries, streaming by edits, splitting."""
