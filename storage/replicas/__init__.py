"""How processes that share a database divide the work, and wake each other."""
