import pandas as pd
from job import current_job

from undertone.threads.labelling.examples import from_reference, from_scheme, from_tweeteval
from undertone.threads.labelling.tables import EXAMPLES

with current_job() as job:
    posts = job.read("posts")
    human = pd.concat(
        [from_tweeteval(job.read("tweeteval")), from_scheme(job.read("annotations"), posts)]
    )
    job.write("examples", EXAMPLES, pd.concat([human, from_reference(posts, human)]))
