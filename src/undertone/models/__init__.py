"""Language models and text encoders: their interface, catalogue, back ends and call cache."""

# Raise this when a change alters what a local model returns. It is part of the call cache's key, so
# the old replies are no longer used. tests/models/test_pinned.py fails until it is raised.
VERSION = 2
