from undertone.runtime.script import current_job

import pandas as pd

from undertone.threads.labelling import examples
from undertone.threads.labelling.tables import EXAMPLES

with current_job() as job:
    posts = job.read("posts")
    scheme = examples.from_scheme(job.read("annotations"), posts)
    human = pd.concat([examples.from_tweeteval(job.read("tweeteval")), scheme])
    given = [examples.from_given(job.read("given"), posts)] if job.input.given else []
    job.write(
        "examples", EXAMPLES, pd.concat([*given, human, examples.from_reference(posts, human)])
    )
