"""What a request is made of, and how large it is."""
