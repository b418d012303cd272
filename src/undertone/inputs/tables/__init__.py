"""Reads the tables that users bring, as files in any usual format or as data frames."""
