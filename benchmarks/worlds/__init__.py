"""Simulated studies in which each claim is known to be true, or to be false."""
