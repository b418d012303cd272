"""The Stance Inference Complexity Index (SICI), which is a rating by a rubric."""
