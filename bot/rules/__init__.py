"""The admin's rules: which apply in a place, and what they leave to a person there."""
