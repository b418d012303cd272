"""Language models and sentence encoders."""

# Raise this when a change here alters what a model returns: every rule that uses one then reruns.
VERSION = 2
