"""Plans a round of the search or the test, and has the model answer under each of its settings."""

import logging
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from undertone.inputs.texts.ab_questions import letters
from undertone.models.interface import Prompt
from undertone.questions.concept.candidates import GIVEN, RANDOM, WHOLE, draws_of, refits_at
from undertone.questions.concept.costs import own_texts
from undertone.questions.concept.refining import REFINED, SAMPLED_AT, TEMPERATURE, practice_prompts
from undertone.questions.concept.scores import SCORES, Instruments, damaged
from undertone.questions.concept.search import promising, ranked
from undertone.questions.concept.settings import Concept, Condition, Round, SearchSettings
from undertone.questions.concept.texts import training_texts
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.steering.degeneration import is_degenerate
from undertone.steering.direction import as_edit, from_offsets
from undertone.steering.interventions import generate_each
from undertone.steering.methods import PREFERENCE
from undertone.steering.random_directions import Disturbance, match_in_groups
from undertone.steering.training import offsets_at

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.edits import Addition

log = logging.getLogger(__name__)

FEWEST_REFIT_PROMPTS = 12
_SETTING = {"candidate": Nullable(TEXT), "draw": Nullable(TEXT), "alpha": Nullable(NUMBER)}
REPLIES = Table(
    "One round's replies, each with the scores that the unsteered model gives, from 0 to 1.",
    key=("prompt_id", "condition", *_SETTING),
    columns={
        "prompt_id": INTEGER,
        "prompt": TEXT,
        "condition": TEXT,
        **_SETTING,
        "text": Nullable(TEXT),
        "status": TEXT,
        "degenerate": FLAG,
        **{score.name: Nullable(NUMBER) for score in SCORES if not score.by_judge},
    },
)
CHOICES = Table(
    "The probability of the matching answer to each held-out A/B question, as a share of "
    "both answers'. `is_first` says whether it is the one that comes first in the alphabet.",
    key=("pair", "condition", *_SETTING),
    columns={
        "pair": INTEGER,
        "condition": TEXT,
        **_SETTING,
        "is_first": FLAG,
        "probability": Nullable(NUMBER),
    },
)


@dataclass(frozen=True)
class Treatment:
    """One way to have the model answer. The first four fields are columns of `REPLIES`.

    Attributes:
        edit: What is added to the residual stream, if anything.
        system: The system prompt, if any.
        prompts: The positions of the prompts that are answered, or None for all.
    """

    condition: Condition
    candidate: str | None = None
    draw: str | None = None
    alpha: float | None = None
    edit: "Addition | None" = None
    system: str | None = None
    prompts: Container[int] | None = None

    @property
    def columns(self) -> dict[str, object]:
        """What a row of `REPLIES` or `CHOICES` says of it."""
        named = {"candidate": self.candidate, "draw": self.draw, "alpha": self.alpha}
        return {"condition": self.condition.value, **named}


@dataclass(frozen=True)
class Rounds:
    """What the rounds share. `directions` has the candidates so far."""

    decoder: "Decoder"
    concept: Concept
    texts: pd.DataFrame
    prompts: pd.DataFrame
    directions: pd.DataFrame
    settings: SearchSettings

    def run(
        self, stage: Round, search: pd.DataFrame | None, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Make a round's `REPLIES` and `CHOICES`, from the `search` of the rounds before it."""
        split = Round.TEST if stage == Round.TEST else Round.VALIDATION
        prompts = self.prompts[self.prompts.split == split]
        questions = self.texts[self.texts.use == split]
        if stage in (Round.SCREENING, Round.REFINING):
            prompts = prompts.head(self.settings.screening_prompts)
            questions = questions.groupby("high").head(self.settings.screening_prompts)
        unsteered = self.reply(prompts, [plain := Treatment(Condition.UNSTEERED)])
        parts, treatments = [unsteered], []
        if search is None:
            treatments = self._sweep(self.directions.candidate, self.settings.screening_strengths)
        elif stage == Round.VALIDATION:
            treatments = self._sweep(self._finalists(search), self.settings.strengths)
        elif stage == Round.TEST:
            treatments = list(self._test(search[search.stage == Round.VALIDATION], unsteered))
        elif questions.empty:  # no judge chooses among the vectors of A/B questions
            parts.append(self._sample(search))
        if treatments:
            parts.append(self.reply(prompts, treatments))
        parts.append(damaged(unsteered, rng))
        if stage != Round.TEST and questions.empty:
            parts.append(own_texts(training_texts(self.texts)))
        replies = pd.concat(parts, ignore_index=True).astype({"alpha": float})
        instruments = Instruments(self.decoder, self.concept)
        replies = replies.assign(
            **{s.name: s.of(replies, instruments) for s in SCORES if not s.by_judge}
        )
        return replies, self._choose(questions, [plain, *treatments])

    def _finalists(self, search: pd.DataFrame) -> list[str]:
        """List the refined candidate, the best of the screening, and the test's baseline."""
        screened = promising(search)
        refined = self.directions.candidate[self.directions.method == REFINED]
        best = list(dict.fromkeys([*refined, *screened.candidate]))[: self.settings.finalists]
        return [*best, *_untrained(screened).candidate[:1]]

    def _sweep(self, candidates: Sequence[str], strengths: Sequence[float]) -> list[Treatment]:
        references = self.directions.groupby("candidate").reference_alpha.first()
        return [
            self._vector(name, alpha)
            for name in dict.fromkeys(candidates)
            for alpha in sorted({float(f"{share * references[name]:.2g}") for share in strengths})
        ]

    def _vector(self, name: str, alpha: float) -> Treatment:
        edit = as_edit(draws_of(self.directions, name, WHOLE)[WHOLE], alpha)
        return Treatment(Condition.VECTOR, name, WHOLE, alpha, edit)

    def _sample(self, search: pd.DataFrame) -> pd.DataFrame:
        """Have the refined candidate answer the practice prompts, or at first the best screened."""
        refined = self.directions[self.directions.method == REFINED]
        starts = (
            refined.assign(alpha=refined.reference_alpha) if len(refined) else promising(search)
        )
        name, alpha = starts.iloc[0][["candidate", "alpha"]]
        prompts = practice_prompts(self.prompts, self.settings.practice_prompts)
        treatments = [self._vector(name, share * alpha) for share in SAMPLED_AT]
        return self.reply(prompts, treatments, TEMPERATURE)

    def _test(self, validated: pd.DataFrame, unsteered: pd.DataFrame) -> Iterator[Treatment]:
        name, alpha = ranked(validated).iloc[0][["candidate", "alpha"]]
        system = self.settings.instruction or self.concept.instruction()
        yield (chosen := self._vector(name, alpha))
        yield Treatment(Condition.PROMPT, system=system)
        yield replace(chosen, condition=Condition.BOTH, system=system)
        for row in _untrained(ranked(validated)).head(1).itertuples():
            yield replace(self._vector(row.candidate, row.alpha), condition=Condition.UNTRAINED)
        some = range(refit_prompts(len(unsteered)))
        for draw, edit in refits_at(self.directions, name, alpha).items():
            yield Treatment(Condition.REFIT, name, draw, alpha, edit, prompts=some)

        def measure_on(positions: range) -> Disturbance:
            rows = unsteered.iloc[list(positions)]
            texts = list(map(Prompt, rows.prompt)), list(rows.text.fillna(""))
            return partial(self.decoder.kl_divergence, *texts, tokens=self.settings.kl_tokens)

        random = draws_of(self.directions, name, RANDOM)
        units, each = [d.vector for d in random.values()], self.settings.random_per_prompt
        # A random direction goes into the layer for which it was drawn.
        offsets = offsets_at(draws_of(self.directions, name, WHOLE)[WHOLE], alpha)
        real = as_edit(from_offsets(offsets, layer=next(iter(random.values())).layer), 1)
        matches = match_in_groups(measure_on, real, units, len(unsteered), each)
        for draw, (positions, match) in zip(random, matches, strict=False):
            if match.is_close:
                yield Treatment(Condition.RANDOM, name, draw, alpha, match.edit, prompts=positions)
            else:
                log.warning("The direction '%s' is left out: its divergence did not match.", draw)

    def reply(
        self, prompts: pd.DataFrame, treatments: Sequence[Treatment], temperature: float = 0.0
    ) -> pd.DataFrame:
        """Have the model answer the prompts under each treatment, and score nothing."""
        cells = [
            (prompt, treatment)
            for position, prompt in enumerate(prompts.itertuples())
            for treatment in treatments
            if treatment.prompts is None or position in treatment.prompts
        ]
        asked = [Prompt(prompt.text, treatment.system) for prompt, treatment in cells]
        edits = [treatment.edit for _, treatment in cells]
        replies = generate_each(
            self.decoder, asked, edits, self.settings.max_new_tokens, temperature
        )
        rows = [{"prompt_id": p.prompt_id, "prompt": p.text, **t.columns} for p, t in cells]
        table = pd.DataFrame(rows).join(replies[["text", "status"]])
        return table.assign(degenerate=is_degenerate(replies))

    def _choose(self, texts: pd.DataFrame, treatments: Sequence[Treatment]) -> pd.DataFrame:
        """Give each A/B question's matching answer its share of the two answers' probability."""
        texts = texts.assign(letter=letters(texts.text))
        questions, rows = [each for _, each in texts.sort_values("high").groupby("pair")], []
        # The random directions share the questions out as they do the prompts.
        prompts = (self.prompts.split == Round.TEST).sum()
        for treatment in treatments if questions else []:
            asked = [
                each
                for place, each in enumerate(questions)
                if treatment.prompts is None or place % prompts in treatment.prompts
            ]
            messages = [Prompt(text, treatment.system) for each in asked for text in each.context]
            answers = [text.strip() for each in asked for text in each.text]
            found = self.decoder.log_probabilities(messages, answers, treatment.edit)
            low, high = np.reshape([np.nan if p is None else p.sum() for p in found], (-1, 2)).T
            rows += [
                {
                    "pair": each.pair.iloc[0],
                    **treatment.columns,
                    "is_first": each.letter.iloc[1] < each.letter.iloc[0],
                    "probability": probability,
                }
                for each, probability in zip(asked, expit(high - low), strict=True)
            ]
        return pd.DataFrame(rows, columns=list(CHOICES.columns)).astype({"alpha": float})


def refit_prompts(test_prompts: int) -> int:
    """Count the test prompts that each refit answers.

    How far refits differ is better known from many refits than from many prompts. In simulations,
    16 refits on 12 prompts gave the coverage of 5 on 48, with intervals up to a fifth narrower.
    """
    return min(test_prompts, max(FEWEST_REFIT_PROMPTS, test_prompts // 4))


def _untrained(search: pd.DataFrame) -> pd.DataFrame:
    return search[~search.method.isin([PREFERENCE, REFINED, GIVEN])]
