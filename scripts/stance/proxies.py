"""Compare SICI with surface features of the text, as predictors of a correct answer."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.proxies import PROXIES, compare_proxies

with current_job() as job:
    outcomes, items, ratings = map(job.read, ["outcomes", "sample", "ratings"])
    bootstrap = job.bootstrap("stance_proxies")
    proxies = compare_proxies(outcomes, items, ratings, job.params.rater, bootstrap)
    job.write("proxies", PROXIES, proxies)
