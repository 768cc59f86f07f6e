"""Calling a selection method, ours or a user's own, with the arguments that it takes."""

import inspect
from collections.abc import Callable
from typing import Any

from featsel.core.types import Column, Table


class Method:
    """A function of (X, y) or of (X), with the options that it was given."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        if not callable(function):
            raise ValueError(f"method must be a function, such as fs.anova_f, not {function!r}.")
        self.function, self.options = function, options
        self.signature = inspect.signature(function)

    def takes(self, name: str) -> bool:
        return name in self.signature.parameters

    @property
    def takes_y(self) -> bool:
        """Its second parameter may be the target under another name."""
        return self.takes("y") or any(
            second.default is second.empty and second.kind is not second.VAR_KEYWORD
            for second in list(self.signature.parameters.values())[1:2]
        )

    def __call__(
        self,
        X: Table,
        y: Column | None,
        groups: Column | None = None,
        sample_weight: Column | None = None,
        **more: Any,
    ) -> Any:
        """A method that makes no test has no use for `groups`. But none may ignore weights."""
        is_open = any(p.kind is p.VAR_KEYWORD for p in self.signature.parameters.values())
        arguments = more | self.options
        if groups is not None and (is_open or self.takes("groups")):
            arguments["groups"] = groups
        if sample_weight is not None:
            if not (is_open or self.takes("sample_weight")):
                raise ValueError(
                    "This method cannot use sample_weight. Use rfe or a search, which can, or in a "
                    "Pipeline opt out with the Selector's set_fit_request(sample_weight=False)."
                )
            arguments["sample_weight"] = sample_weight
        if self.takes_y and y is None:
            raise ValueError("This method requires y to be passed, but the target y is None.")
        data = [X, y] if self.takes_y else [X]
        try:
            self.signature.bind(*data, **arguments)
        except TypeError as error:
            raise ValueError(f"featsel cannot call its method: {error}.") from None
        return self.function(*data, **arguments)
