"""Estimators and tests that know nothing of any study."""
