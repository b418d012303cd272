"""Undertone: what lies under a text's words, and whether the measurement can be believed."""
