"""Many reply trees as one set of tensors, with a row for each post."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from undertone.inputs.posts.trees import NO_POST, ancestor_rows, author_features, parent_rows
from undertone.papers.threads.scheme import ALL_TAGS, SENTIMENTS, SHIFTS
from undertone.schema import matrix

NO_LABEL = -1
AUTHOR_FEATURES = 3


@dataclass(frozen=True)
class Forest:
    """A batch of reply trees. Only the losses read the last four fields.

    Attributes:
        parent: The parent's row, or `NO_POST`.
        text: (posts, width): embeddings, or the token ids for an encoder that is fine-tuned.
        depth: The hops to the root.
        delay: The seconds since the parent. It is 0 at a root, and where a time is unknown.
        turn: How many posts of the thread are earlier.
        author: (posts, `AUTHOR_FEATURES`), with 0 for a feature that the platform lacks.
        speaker: One number for each author in each thread.
        tags: (posts, tags): 1, 0, or NaN where unknown.
        thread: One number for each thread.
        event: One number for each event.
        sentiment: The label's position in `SENTIMENTS`. Each label is `NO_LABEL` where it is null.
        shift: The label's position in `SHIFTS`.
        source: The labelled source, as a column of `ancestors`.
    """

    parent: Tensor
    text: Tensor
    depth: Tensor
    delay: Tensor
    turn: Tensor
    author: Tensor
    speaker: Tensor
    tags: Tensor
    thread: Tensor
    event: Tensor
    sentiment: Tensor
    shift: Tensor
    source: Tensor

    def __len__(self) -> int:
        return len(self.parent)

    def ancestors(self, window: int) -> Tensor:
        """Find the rows of each post's nearest ancestors, as `ancestor_rows` does."""
        rows = ancestor_rows(self.parent.cpu().numpy(), window)
        return torch.from_numpy(rows).to(self.parent.device)

    def take(self, rows: Tensor, parent: Tensor) -> Self:
        """Pick some rows, which may repeat, and give them new parents."""
        columns = {field.name: getattr(self, field.name)[rows] for field in fields(self)}
        return replace(self, **columns | {"parent": parent})

    def to(self, device: torch.device) -> Self:
        return replace(self, **{f.name: getattr(self, f.name).to(device) for f in fields(self)})

    def batches(self, size: int, shuffle: bool = False) -> Iterator[tuple[Tensor, Self]]:
        """Yield batches of `size` whole threads, each after its rows in this forest.

        A shuffle is drawn from torch's global generator.
        """
        _, sizes = self.thread.unique(return_counts=True)
        threads = self.thread.argsort(stable=True).split(sizes.tolist())
        order = torch.randperm(len(threads)) if shuffle else torch.arange(len(threads))
        for chosen in order.split(size):
            rows = torch.cat([threads[thread] for thread in chosen.tolist()]).sort().values
            yield rows, self.subset(rows)

    def subset(self, rows: Tensor) -> Self:
        """Keep some rows, which must be sorted and include each one's parent."""
        parent = self.parent[rows]
        return self.take(
            rows, torch.where(parent == NO_POST, NO_POST, torch.searchsorted(rows, parent))
        )


def build_forest(posts: pd.DataFrame, labels: pd.DataFrame, embeddings: pd.DataFrame) -> Forest:
    """Turn whole threads, one labeller's labels and the embeddings into tensors, in their order."""
    labelled = labels.set_index("post_id").loc[posts.post_id]
    parents = parent_rows(posts)
    seconds = (posts.time - posts.time.min()).dt.total_seconds().to_numpy()
    speakers = posts.groupby(["thread_id", posts.author_id.fillna(posts.post_id)]).ngroup()
    return Forest(
        parent=_integers(parents),
        text=_floats(matrix(embeddings.set_index("text_id").vector[posts.post_id])),
        depth=_integers(posts.depth),
        delay=_floats(np.nan_to_num(np.where(parents == NO_POST, 0, seconds - seconds[parents]))),
        turn=_integers(posts.groupby("thread_id").time.rank(method="min", na_option="bottom") - 1),
        author=_floats(author_features(posts)),
        speaker=_integers(speakers),
        tags=_floats(labelled[list(ALL_TAGS)].to_numpy(float, na_value=np.nan)),
        thread=_integers(pd.factorize(posts.thread_id)[0]),
        event=_integers(pd.factorize(posts.event)[0]),
        sentiment=_integers(pd.Index(SENTIMENTS).get_indexer(labelled["sentiment"])),
        shift=_integers(pd.Index(SHIFTS).get_indexer(labelled["shift"])),
        source=_integers((labelled.source_hops - 1).fillna(NO_LABEL)),
    )


def _integers(values: np.ndarray | pd.Series) -> Tensor:
    return torch.tensor(np.asarray(values, dtype=np.int64))


def _floats(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
