"""One reader for each corpus, and where its files come from."""
