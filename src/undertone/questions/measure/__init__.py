"""A model labelled my texts. What may I conclude?"""
