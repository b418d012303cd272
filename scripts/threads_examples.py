import pandas as pd
from job import current_job

from undertone.threads.examples import from_scheme, from_tweeteval
from undertone.threads.tables import EXAMPLES

with current_job() as job:
    annotated = from_scheme(job.read("annotations"), job.read("posts"))
    job.write("examples", EXAMPLES, pd.concat([from_tweeteval(job.read("tweeteval")), annotated]))
