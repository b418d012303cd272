"""Forecasting C3T reads everything above a reply, and nothing of the reply itself."""

from dataclasses import replace

import pytest
import torch
from support.forests import SETTINGS, new_model, random_forest

from undertone.papers.threads.training import train


@pytest.mark.parametrize("layers", [1, 2, 3])
@pytest.mark.parametrize("field", ["tags", "author", "delay"])
def test_what_a_post_holds_reaches_its_replies_and_not_its_own_forecast(field, layers, rng):
    model, forest = new_model("c3t_forecast", layers=layers), random_forest(rng, threads=1)
    before = model(forest)
    for post in range(len(forest)):
        values = getattr(forest, field).clone()
        values[post] = 1 - values[post]
        after = model(replace(forest, **{field: values}))
        assert torch.equal(after.sentiment[: post + 1], before.sentiment[: post + 1])
        assert torch.equal(after.shift[post], before.shift[post])
        assert (after.sentiment != before.sentiment)[forest.parent == post].all()


def test_unknown_tags_do_not_give_a_post_away(rng):
    model, forest = new_model("c3t_forecast"), random_forest(rng)
    unknown = replace(forest, tags=forest.tags.index_fill(0, torch.tensor(3), torch.nan))
    assert torch.equal(model(unknown).sentiment[3], model(forest).sentiment[3])


def test_it_reads_no_text(rng):
    model, forest = new_model("c3t_forecast"), random_forest(rng)
    first, second = (model.prepare(replace(forest, text=sign * forest.text)) for sign in (1, -1))
    assert torch.equal(model(first).sentiment, model(second).sentiment)


def test_no_loss_rewards_a_reaction_to_a_tag(rng):
    terms = new_model("c3t_forecast").losses(random_forest(rng), SETTINGS.loss)
    assert set(terms) == {"sentiment"}


def test_it_is_left_at_the_epoch_with_the_best_likelihood(rng):
    model, (training, validation) = new_model("c3t_forecast"), (random_forest(rng) for _ in "ab")
    schedule = SETTINGS.training.model_copy(update={"learning_rate": 0.02})
    history = train(model, training, validation, SETTINGS.loss, schedule)
    scores = history.query("quantity == 'validation_likelihood'").set_index("epoch").value
    assert scores.index[-1] == scores.idxmax() + schedule.patience
    chances = model.eval()(model.prepare(validation)).sentiment.softmax(dim=1)
    of_labels = chances.gather(1, validation.sentiment[:, None])
    assert of_labels.log().mean().exp().item() == pytest.approx(scores.max(), rel=1e-5)
