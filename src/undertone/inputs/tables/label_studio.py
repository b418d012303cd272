"""Lifts the answers in Label Studio's JSON export to where a table's columns are."""

from collections import Counter
from typing import Any


def with_answers(task: dict[str, Any]) -> dict[str, Any]:
    """Return `task` with a field for each choice that its annotators made, if it is such a task.

    The first annotator's has its question's name, such as `apology`, and the next one's is
    `apology 2`. What was imported stays under `data`, so it is never taken for an answer.
    """
    if not isinstance(task.get("annotations"), list) or "data" not in task:
        return task
    answers, seen = {}, Counter[str]()
    for annotation in task["annotations"]:
        match annotation:
            case {"result": list(results)} if not annotation.get("was_cancelled"):
                for name, choice in filter(None, map(_choice, results)):
                    seen[name] += 1
                    answers[name if seen[name] == 1 else f"{name} {seen[name]}"] = choice
    return task | answers


def _choice(result: object) -> tuple[str, object] | None:
    match result:
        case {"from_name": str(name), "value": {"choices": [one]} | {"rating": one}}:
            return name, one
        case {"from_name": str(name), "value": {"choices": [_, *_] as several}}:
            return name, several
    return None
