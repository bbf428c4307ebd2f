"""The source text of the expression that does what a simple Python function does."""

from __future__ import annotations

import dis
import inspect
from collections import ChainMap
from dataclasses import dataclass
from typing import Any

_CASTS = {"str": "cast(pl.String)", "int": "cast(pl.Int64)", "float": "cast(pl.Float64)"}
_MATH = {
    name: name.replace("asin", "arcsin").replace("acos", "arccos").replace("atan", "arctan") + "()"
    for name in (
        "sqrt", "cbrt", "exp", "log", "log10", "log1p", "sign", "degrees", "radians", "sin", "cos",
        "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "arcsin", "arccos", "arctan",
    )
}  # fmt: skip
_FUNCTIONS = {
    "builtins": _CASTS,
    "json": {"loads": "str.json_decode()"},
    "math": _MATH,
    "numpy": _MATH,
}
_METHODS = {
    "upper": "str.to_uppercase", "lower": "str.to_lowercase", "title": "str.to_titlecase",
    "strip": "str.strip_chars", "lstrip": "str.strip_chars_start", "rstrip": "str.strip_chars_end",
    "startswith": "str.starts_with", "endswith": "str.ends_with", "zfill": "str.zfill",
    "removeprefix": "str.strip_prefix", "removesuffix": "str.strip_suffix", "date": "dt.date",
    "time": "dt.time", "isoweekday": "dt.weekday",
}  # fmt: skip
_TIME_PARTS = ("year", "month", "day", "hour", "minute", "second", "microsecond")
_IDLE = ("RESUME", "NOP", "PRECALL", "PUSH_NULL", "COPY_FREE_VARS", "TO_BOOL", "RETURN_VALUE")


@dataclass
class _Term:
    """What a slot of the interpreter's stack would hold, as source text."""

    text: str
    is_expression: bool = True
    value: Any = None
    is_compound: bool = False

    def __str__(self) -> str:
        return f"({self.text})" if self.is_compound else self.text

    def then(self, method: str) -> _Term:
        if not self.is_expression:
            raise LookupError(method)
        return _Term(f"{self}.{method}")


def _method_for(function: Any) -> str:
    module = "numpy" if type(function).__name__ == "ufunc" else getattr(function, "__module__", "")
    return _FUNCTIONS[module][getattr(function, "__name__", "")]


def expression_for(function: Any, column_source: str) -> str:
    """Reads the bytecode, and calls nothing. Raises LookupError for all but the simplest."""
    column = _Term(column_source)
    if not inspect.isfunction(function) or function.__module__ in _FUNCTIONS:
        return column.then(_method_for(function)).text
    code = function.__code__
    if code.co_argcount != 1:
        raise LookupError(code.co_name)
    stack: list[_Term] = []
    for step in dis.get_instructions(code):
        if step.opname.startswith("LOAD_FAST"):
            names = step.argval if isinstance(step.argval, tuple) else [step.argval]
            stack += [{code.co_varnames[0]: column}[name] for name in names]
        elif step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            stack.append(_Term(step.argval, False, _named_value(function, step.argval)))
        elif step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            stack.append(_Term(repr(step.argval), False))
        elif step.opname not in _IDLE:
            stack.append(_applied(step, stack))
    if len(stack) != 1 or stack[0] is column or not stack[0].is_expression:
        raise LookupError(code.co_name)
    return stack[0].text


def _named_value(function: Any, name: str) -> Any:
    if name not in function.__code__.co_freevars:
        return ChainMap(function.__globals__, function.__builtins__)[name]
    try:
        return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    except ValueError:
        raise LookupError(name) from None


def _applied(step: dis.Instruction, stack: list[_Term]) -> _Term:
    if step.opname == "CALL":
        arguments = [stack.pop() for _ in range(step.argval)][::-1]
        callee = stack.pop()
        if callee.is_expression:
            return _Term(f"{callee}({', '.join(argument.text for argument in arguments)})")
        method = "abs()" if callee.value is abs else _method_for(callee.value)
        return {1: arguments}[len(arguments)][0].then(method)
    top = stack.pop()
    if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        if inspect.ismodule(top.value):
            return _Term(step.argval, False, vars(top.value)[step.argval])
        is_part = step.argval in _TIME_PARTS
        return top.then(f"dt.{step.argval}()" if is_part else _METHODS[step.argval])
    if step.opname in ("UNARY_NEGATIVE", "UNARY_NOT", "UNARY_INVERT"):
        sign = "-" if step.opname == "UNARY_NEGATIVE" else "~"
        return _Term(f"{sign}{top}", top.is_expression, is_compound=True)
    left = stack.pop()
    if step.opname == "BINARY_SUBSCR" or step.argrepr == "[]":
        return top.then({True: f"replace_strict({left})"}[isinstance(left.value, dict)])
    if step.opname == "CONTAINS_OP":
        return left.then(f"is_in({top})" + (".not_()" if step.argval else ""))
    symbol = {"BINARY_OP": step.argrepr, "COMPARE_OP": step.argval}[step.opname]
    if symbol in ("<<", ">>", "@"):
        raise LookupError(symbol)
    return _Term(f"{left} {symbol} {top}", left.is_expression or top.is_expression, None, True)
