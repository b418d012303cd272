import pandas as pd
from job import current_job

from undertone.threads.labeller import fit_classifiers, label_posts
from undertone.threads.quality import label_quality
from undertone.threads.tables import LABEL_QUALITY, LABELS

with current_job() as job:
    examples = pd.concat([job.read("examples"), job.read("teacher")], ignore_index=True)
    vectors = job.read("embeddings").set_index("text_id").vector
    classifiers = fit_classifiers(examples, vectors)
    labels = label_posts(job.read("posts"), vectors, classifiers, job.params.window)
    quality = label_quality(examples, vectors, classifiers, labels, job.bootstrap())
    job.write("labels", LABELS, labels)
    job.write("quality", LABEL_QUALITY, quality)
