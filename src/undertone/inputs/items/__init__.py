"""Reads the user's items and predictions, from a file and from a data frame alike."""
