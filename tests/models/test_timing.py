import pytest

from undertone.models.costs import describe_downloads
from undertone.models.dry_run import DryRunModels
from undertone.models.interface import Prompt
from undertone.models.timing import gigabytes_to_download, seconds_for
from undertone.resources import PRESETS
from undertone.workflow.settings import load_settings

SETTINGS = load_settings(
    PRESETS, {"models": {"a": {"id": "nobody/a", "billions": 7}, "b": {"id": "nobody/b"}}}
)


def seconds(name, texts, speed=1e10):
    models = DryRunModels(SETTINGS.model)
    models[name].choose([Prompt(f"{n} " + "word " * 99) for n in range(texts)], ["yes", "no"])
    return seconds_for(models, speed)


def test_local_time_grows_with_the_text_and_the_model_and_falls_with_the_speed():
    def work(name, texts, speed=1e10):
        return seconds(name, texts, speed) - seconds(name, 0, speed)

    assert work("a", 80) == pytest.approx(2 * work("a", 40), rel=0.01)
    assert work("a", 40, speed=2e10) == pytest.approx(work("a", 40) / 2)
    assert work("smollm2-360m", 40) / work("smollm2-135m", 40) == pytest.approx(0.36 / 0.135)
    assert work("gpt-6-luna", 160) == work("gpt-6-luna", 160, speed=1) > 0


@pytest.mark.parametrize(("name", "gain"), [("smollm2-135m", 2), ("minilm", 1)])
def test_bfloat16_speeds_up_a_language_model_and_no_sentence_encoder(name, gain):
    models = DryRunModels(SETTINGS.model)
    models[name].read(["word " * 99] * 40)
    fixed = seconds_for(models, float("inf"))
    plain, fast = (seconds_for(models, 1e10, bfloat16) - fixed for bfloat16 in (False, True))
    assert plain / fast == pytest.approx(gain)


def test_only_what_is_not_here_is_to_be_downloaded(tmp_path):
    here = SETTINGS.model("a").model_copy(update={"id": str(tmp_path), "name": "here"})
    sizes = gigabytes_to_download([here, *map(SETTINGS.model, ["a", "b", "gpt-6-luna"])])
    assert (
        describe_downloads(sizes) == "To download: about 14.0 GB for a; b, whose size is unknown."
    )
    assert describe_downloads({}) == "To download: nothing."
