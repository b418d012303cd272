"""Threads: which earlier post turned this reply, by the C3T model (arXiv 2609.02131)."""
