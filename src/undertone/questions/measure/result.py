"""Estimates from a model's labels, with their answers and what a paper needs of them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from undertone.questions.measure.estimates import CORRECTED, labels_needed
from undertone.report.answers import answers_in_words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Measurement:
    """What `measure` found. Print it to read the answers.

    Attributes:
        estimates: Each `term` by each `estimator` (model_labels, corrected, human_only), with
            `value`, `ci_low` and `ci_high`, and the `labels_saved` by the model.
        answers: A row for each question, with the columns of `answers.parquet`.
        errors: How often the model's label differs from people's, in all and in each group.
        coders: With several coders, their agreement, and the model's lead over each.
        methods: A paragraph for a paper, on how the estimates were made.
        items: The number of items that the estimates are about.

    Example:
        >>> table = pd.read_csv("examples/requests.csv")
        >>> table["polite"] = table.text.str.contains("(?i)please|could")  # a crude labeller
        >>> people = pd.read_csv("examples/requests_truth.csv").sample(150, random_state=0)
        >>> found = ut.measure(table, "polite ~ 1", human_labels=people, encoder=None)
        >>> found.labels_needed(0.12) > 0, "corrected" in found.to_latex()
        (True, True)
    """

    estimates: pd.DataFrame
    answers: pd.DataFrame = field(repr=False)
    errors: pd.DataFrame = field(repr=False)
    coders: pd.DataFrame = field(repr=False)
    methods: str = field(repr=False)
    items: int

    def __str__(self) -> str:
        return answers_in_words(self.answers)

    def labels_needed(self, width: float) -> int:
        """Estimate how many more labels by people would narrow the answers' intervals to a width.

        Args:
            width: The distance from an interval's lower end to its upper one.

        Returns:
            The number, which is 0 if they are that narrow already.

        Raises:
            InputError: There is no corrected interval yet, or no number of labels would do.
        """
        rows = self.estimates[
            self.estimates.term.isin(
                self.answers.subject[self.answers.question_id != "model_replaces_coder"]
            )
        ]
        return labels_needed(rows[rows.estimator == CORRECTED], self.items, width)

    def to_latex(self) -> str:
        """Write the estimates as a LaTeX table.

        Returns:
            The table, which needs the packages booktabs and longtable.
        """
        from undertone.questions.measure.figures.estimates import CAPTION, side_by_side
        from undertone.report.latex import longtable
        from undertone.report.rendering import readable

        return longtable(readable(side_by_side(self.estimates)), CAPTION)

    def figure(self) -> "Figure":
        """Draw each term by the three estimators.

        Returns:
            A matplotlib figure, to show or to save with `savefig`.
        """
        from matplotlib import rc_context  # which is slow to import

        from undertone.questions.measure.figures.estimates import draw
        from undertone.report.style import STYLE

        with rc_context(STYLE):
            return draw(self.estimates)
