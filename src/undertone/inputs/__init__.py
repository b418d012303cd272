"""Reads users' files and data frames, with one reader for each kind of table."""
