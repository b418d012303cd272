"""A post's text as the models read it."""

import pandas as pd


def normalise(texts: pd.Series) -> pd.Series:
    """Return `texts` with links shortened, and without mentions.

    Mentions would make posts look alike just because they address the same person.
    """
    without_mentions = texts.str.replace(r"@\w+", " ", regex=True)
    return (
        without_mentions.str.replace(r"https?://\S+", "http", regex=True).str.split().str.join(" ")
    )
