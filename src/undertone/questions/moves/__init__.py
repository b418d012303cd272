"""A user's own question about threads: what do these moves do to that outcome?"""
