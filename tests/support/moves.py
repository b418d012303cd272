"""Rows of what `ut.effects` returns."""


def answered(found):
    return found.dropna(subset="answer").set_index("tag")


def row_of(found, estimator):
    return found[(found.estimator == estimator) & (found.subgroup == "all")].iloc[0]
