"""A Hub classifier, on texts that are longer than its model can read."""

import pytest
from support.tiny_models import build_entailment

from undertone.models.load import load_classifier


@pytest.mark.parametrize(("family", "room"), [("roberta", 125), ("bert", 126)])
def test_a_text_is_cut_at_the_last_position_if_the_tokenizer_states_no_limit(
    tmp_path, family, room
):
    model = load_classifier(build_entailment(family, ["calm", "cross"], tmp_path / family))
    long, fitting, shorter = model.classify(["x" * n for n in (500, room, room - 1)]).calm
    assert long == pytest.approx(fitting, abs=1e-6)
    assert long != pytest.approx(shorter, abs=1e-6)
    assert model.classify(["x" * 500], ["y" * 500]).notna().all(axis=None)
