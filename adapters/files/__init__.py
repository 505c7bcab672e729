"""Reading what people attach."""
