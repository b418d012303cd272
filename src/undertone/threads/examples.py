"""The human labels that the light labeller is fitted on and checked against."""

import pandas as pd

YES, NO = "yes", "no"
EVIDENCE_KINDS = ["url-given", "picture-attached", "source-quoted"]
TWEETEVAL_TAGS = {"offensive": "toxicity", "irony": "sarcasm"}
TWEETEVAL_ANSWERS = {"offensive": YES, "not-offensive": NO, "irony": YES, "non_irony": NO}
TWEETEVAL_USES = {"train": "fit", "val": "fit", "test": "check"}
PHEME_USES = {"train": "fit", "validation": "check"}  # nothing is taken from the test event


def from_tweeteval(tweets: pd.DataFrame) -> pd.DataFrame:
    """Sentiment, toxicity and sarcasm."""
    return tweets.assign(
        text_id=tweets.task + "-" + tweets.split + "-" + tweets.row.astype(str),
        task=tweets.task.replace(TWEETEVAL_TAGS),
        origin="TweetEval",
        use=tweets.split.map(TWEETEVAL_USES),
        label=tweets.label.replace(TWEETEVAL_ANSWERS),
    )


def from_scheme(annotations: pd.DataFrame, posts: pd.DataFrame) -> pd.DataFrame:
    """Denial, question and evidence. A question that annotators were not asked gives no example."""
    rows = annotations.merge(posts[posts.split.isin(list(PHEME_USES))], on="post_id")
    rows = rows.assign(text_id=rows.post_id, origin="PHEME scheme", use=rows.split.map(PHEME_USES))

    def examples(task: str, column: str, positives: list[str]) -> pd.DataFrame:
        asked = rows.dropna(subset=column)
        return asked.assign(
            task=task, label=asked[column].isin(positives).map({True: YES, False: NO})
        )

    return pd.concat(
        [
            examples("denial", "response_type", ["disagreed"]),
            examples("question", "response_type", ["appeal-for-more-information"]),
            examples("evidence", "evidentiality", EVIDENCE_KINDS),
        ]
    )
