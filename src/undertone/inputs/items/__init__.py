"""Reads the user's stance tables, from a file and from a data frame alike."""
