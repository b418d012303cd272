"""The audit of a user's own stance classifiers: where they fail, and whether SICI explains it."""
