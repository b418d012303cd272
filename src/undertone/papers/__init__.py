"""The three papers: each one's corpora, prompts, claims and figures."""
