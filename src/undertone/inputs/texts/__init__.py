"""Reads the texts that define a concept."""
