"""Reads posts, and links them into reply trees."""
