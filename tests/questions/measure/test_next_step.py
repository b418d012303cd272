from types import SimpleNamespace

import numpy as np
import pandas as pd

from undertone.inputs.tables.sources import OwnFile
from undertone.questions.measure.own import next_round
from undertone.questions.measure.stages import conclude, prepare


def test_a_table_too_small_for_the_answer_says_so_and_still_gets_a_sheet(tmp_path):
    ids = np.arange(200)
    table = pd.DataFrame({"item_id": ids, "group": ids % 2 == 0, "polite": ids % 4 < 2})
    people = table[["item_id", "polite"]].assign(polite=table.polite ^ (ids % 5 == 0))
    people.sample(60, random_state=0).to_csv(path := tmp_path / "people.csv", index=False)
    model, file = prepare(table, "polite ~ group"), OwnFile("human_labels", path, {}, {})
    found = conclude(model, file, lambda _: None)
    assert "only 200 items, so it must grow first" in found.answers.reason[0]
    settings = SimpleNamespace(width=0.01, sheet_items=50)
    sheet, step = next_round(model, file, found, settings, 0, "sheet.xlsx")
    assert len(sheet) == 50
    assert "If people labelled all 200 items" in step
