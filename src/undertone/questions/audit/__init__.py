"""The audit of a user's own classifiers: where they fail, and for stance whether SICI says why."""
