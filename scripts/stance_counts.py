from job import current_job

from undertone.report.counts import by_status, tally
from undertone.report.tables import COUNTS
from undertone.stance.analysis.regimes import REGIMES
from undertone.stance.reference import reference_scores

with current_job() as job:
    items, sample = job.read("test_items"), job.read("sample")
    predictions, regimes = job.read("predictions"), job.read("regimes")
    selections = {
        "test items that were rated and predicted": items.item_id.isin(sample.item_id),
        "of those, VAST's synthetic neutrals": sample.synthetic,
        "of those, in the reference set": sample.item_id.isin(reference_scores(sample).item_id),
        **by_status("ratings", job.read("ratings").status),
        **by_status("predictions", predictions.status),
        "predictions after a note that was cut at its cap": predictions.cut_notes > 0,
        "predictions after another corpus's examples or passages": predictions.cross_corpus,
        **by_status("regimes", regimes.status),
        **{f"items in the {regime} regime": regimes.regime == regime for regime in REGIMES},
    }
    job.write("counts", COUNTS, tally(selections))
