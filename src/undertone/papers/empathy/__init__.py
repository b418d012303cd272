"""Empathy: a direction can be decoded, but does it control the model? (arXiv 2608.24901)"""
