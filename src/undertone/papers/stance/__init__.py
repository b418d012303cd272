"""Stance: how errors change as an item gets harder, by the SICI index (arXiv 2606.13189)."""
