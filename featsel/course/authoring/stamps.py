"""The stamp in a generated exercise, which tells later whether anyone has worked in it."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def stamp_for(notebook: Mapping[str, Any], exercise: str) -> dict[str, Any]:
    return {"format": 1, "exercise": exercise, "fingerprint": _fingerprint(notebook)}


def is_untouched(content: bytes) -> bool:
    try:
        notebook = json.loads(content)
        return bool(notebook["metadata"]["featsel"]["fingerprint"] == _fingerprint(notebook))
    except ValueError, KeyError, TypeError:
        return False  # it is not ours to judge, so it is not ours to replace


def _fingerprint(notebook: Mapping[str, Any]) -> str:
    work = [
        ("".join(cell["source"]), cell.get("outputs") or None, cell.get("attachments") or None)
        for cell in notebook["cells"]
    ]
    return hashlib.sha256(json.dumps(work).encode()).hexdigest()[:16]
