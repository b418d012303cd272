"""What a tag does to later negativity, and three checks on whether that is real."""
