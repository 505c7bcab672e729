"""What a running job may use: its transactions, its replies, cancellation, and counted model calls."""
