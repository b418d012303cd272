"""A post's text as the models read it."""

import pandas as pd


def normalise(texts: pd.Series) -> pd.Series:
    """Drop mentions, which would make posts alike for whom they address, and shorten links."""
    without_mentions = texts.str.replace(r"@\w+", " ", regex=True)
    return (
        without_mentions.str.replace(r"https?://\S+", "http", regex=True).str.split().str.join(" ")
    )
