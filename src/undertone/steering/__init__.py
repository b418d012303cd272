"""Probing and steering a language model along a direction in its residual stream."""
