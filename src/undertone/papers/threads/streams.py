"""The random streams that a script and the estimate's dry run must share, to make the same calls.

Changing a name changes the results.
"""

TEACHER_STREAM = "threads_teacher"
ANNOTATOR_STREAM = "threads_annotator"
SENTIMENT_STREAM = "threads_sentiment"
PROMPTED_STREAM = "threads_prompted"
