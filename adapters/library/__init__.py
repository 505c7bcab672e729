"""Workspace files and skills, which an admin keeps in folders."""
