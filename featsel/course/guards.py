"""What holds for every answer: it returns something, spares its inputs, and does its own work."""

import copy
import inspect
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

DATA = pd.DataFrame | pd.Series | np.ndarray | list


class Mistake(BaseException):
    """Advice for the learner. It is no Exception, so a learner's `except` cannot swallow it."""


def guarded(answer: Callable[..., Any], name: str, ruled_out: Sequence[str]) -> Callable[..., Any]:
    """The learner's function, raising a Mistake where it breaks one of these rules."""
    # By package and name, so that ruling a library out does not mean waiting for its import.
    forbidden = {(dotted.split(".")[0], dotted.split(".")[-1]): dotted for dotted in ruled_out}

    def call(*args: Any, **kwargs: Any) -> Any:
        inputs = [value for value in (*args, *kwargs.values()) if isinstance(value, DATA)]
        originals, used = copy.deepcopy(inputs), []

        # Watching calls, rather than reading the source, sees through aliases and helpers.
        def watch(frame: FrameType, *_: Any) -> None:
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            dotted = forbidden.get((package, frame.f_code.co_qualname.partition(".")[0]))
            if dotted and frame.f_code.co_flags & inspect.CO_OPTIMIZED:  # not a class body
                used.append(dotted)

        debugger = sys.gettrace()
        sys.settrace(watch)
        try:
            result = answer(*args, **kwargs)
        finally:
            sys.settrace(debugger)
        if used:
            raise Mistake(f"{name} calls {used[0]}, which this task rules out. Write it yourself.")
        if not all(map(_same, inputs, originals, strict=True)):
            raise Mistake(f"{name} changed one of its arguments in place. Work on a copy.")
        if result is None:
            raise Mistake(f"{name} returned None. Is a `return` missing?")
        return result

    return call


def _same(now: Any, before: Any) -> bool:
    if isinstance(now, pd.DataFrame | pd.Series):
        return now.equals(before)
    if isinstance(now, list):
        return len(now) == len(before) and all(map(_same, now, before, strict=True))
    if isinstance(now, np.ndarray):
        return np.array_equal(now, before, equal_nan=now.dtype.kind == "f")
    return not isinstance(now, str | int) or now == before
