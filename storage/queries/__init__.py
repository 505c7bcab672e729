"""The queries behind the core's store, one module for each table."""
