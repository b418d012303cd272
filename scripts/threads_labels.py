from job import current_job

from undertone.threads.labeller import fit_classifiers, label_posts, score_checks
from undertone.threads.tables import CHECKS, LABELS

with current_job() as job:
    examples = job.read("examples")
    vectors = job.read("embeddings").set_index("text_id").vector
    classifiers = fit_classifiers(examples, vectors)
    labels = label_posts(job.read("posts"), vectors, classifiers, job.params.window)
    job.write("labels", LABELS, labels)
    job.write("checks", CHECKS, score_checks(examples, vectors, classifiers))
