from job import current_job

from undertone.report.counts import by_status, tally
from undertone.report.tables import COUNTS

with current_job() as job:
    posts, rumours = job.read("posts"), job.read("pheme").query("rumour")
    traced = rumours.post_id.isin(posts.post_id)
    by_event = job.read("splits").query("setting == 'event_out'")
    selections = {
        "rumour-thread posts dropped, as they cannot be traced to the root": ~traced,
        "replies with two or more ancestors": posts.depth[posts.depth > 0] >= 2,
        **{
            f"threads in the {split} split": by_event.split == split
            for split in by_event.split.unique()
        },
        **by_status("posts' labels", job.read("labels").status),
        **by_status("teacher's answers", job.read("teacher").status),
    }
    job.write("counts", COUNTS, tally(selections))
