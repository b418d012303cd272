"""What the report is told about each study's run."""

# A report is sent on, so it holds no path of this machine.
NOT_SHOWN = {"data_dir", "results_dir", "cache_dir", "returned_sheets", "own", "models", "providers"}


def listed_item(study, item):
    return {
        "path": str(path_of(study, item).relative_to(RESULTS)),
        "title": item.title or item.name.replace("_", " ").capitalize(),
        **({} if isinstance(item, Figure) else {"layout": item.layout, "quotes_text": item.quotes_text}),
    }


def about(study):
    """What the study's chapter says of the run, beside its results."""
    others = {*STUDIES, "studies"} - {study} | ({"steering_search"} if not SETTINGS.subject(study) else set())
    return {
        "items": [listed_item(study, item) for _, item in DECLARED_ITEMS[study] if item.shown],
        "subject": SETTINGS.subject(study),
        "own_file": SETTINGS.own_data(study),
        "notice": SETTINGS.notice(study),
        "trial": SETTINGS.trial(study),
        "settings": SETTINGS.model_dump(mode="json", exclude=NOT_SHOWN | others),
    }
