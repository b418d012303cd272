"""The EPITOME classifier: a bi-encoder for each facet, after Sharma et al. 2020."""
