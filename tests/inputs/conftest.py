"""A user's file, with its settings read as config.yaml gives them."""

import pytest
import yaml
from support import ROOT

from undertone.inputs.settings import OwnSettings

NOTHING = yaml.safe_load((ROOT / "presets" / "base.yaml").read_text())["own"]


@pytest.fixture
def own(tmp_path):
    def given(name, content=None, table="stance", **settings):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        stated = {key: {table: yaml.safe_load(value)} for key, value in settings.items()}
        return OwnSettings.model_validate(NOTHING | {table: path} | stated).file(table)

    return given
