"""Decides which outputs are out of date."""
