"""Counts of what was kept, dropped or unreadable."""

import pandas as pd

from undertone.status import Status

Selections = dict[str, pd.Series]  # for each thing that is counted, a flag on each row


def tally(selections: Selections) -> pd.DataFrame:
    """Return the table `COUNTS`: for each of the `selections`, how many of its flags are set."""
    rows = [(what, int(flags.sum()), len(flags)) for what, flags in selections.items()]
    return pd.DataFrame(rows, columns=["what", "n", "out_of"])


def by_status(noun: str, statuses: pd.Series) -> Selections:
    """Select the rows with status `ok`, and those with each other status that occurs."""
    occurring = [status for status in Status if status == Status.OK or (statuses == status).any()]
    return {f"{noun} with status {status}": statuses == status for status in occurring}
