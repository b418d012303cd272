"""The human panel: blind sheets go out, and those that come back are analysed."""
