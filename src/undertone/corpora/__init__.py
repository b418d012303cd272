"""One reader for each corpus, and where its files come from."""

# Raise this when a change here alters what a reader returns: every corpus is then read again.
VERSION = 1
