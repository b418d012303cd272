"""From a concept to a tested steering vector: candidates, a search, one test, and answers."""
