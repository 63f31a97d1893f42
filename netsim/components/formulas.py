"""Numeric parameters that are arithmetic on others."""

import ast
import math
from collections.abc import Callable
from typing import Any

from netsim.errors import InputError, suggest

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(math, name)
        for name in ("ceil", "exp", "floor", "log", "log2", "log10", "sqrt")
    },
    **{function.__name__: function for function in (abs, max, min)},
    # A whole number would be rounded to a billion digits by way of ten to that power.
    "round": lambda number, *digits: round(float(number), *digits),
}
_LONGEST = 300
_CONSTANTS = {"e": math.e, "inf": math.inf, "pi": math.pi}


def evaluate(formula: str, look_up: Callable[[str], Any]) -> float:
    """The value of a formula. ``look_up`` gives that of a dotted name, or raises ``KeyError``."""
    from simpleeval import FunctionNotDefined, InvalidExpression, SimpleEval

    def name(node: ast.AST) -> Any:
        key = ast.unparse(node).removesuffix("_")
        try:
            return look_up(key)
        except KeyError as unknown:
            if key in _CONSTANTS:
                return _CONSTANTS[key]
            raise InputError(
                f"{key} is not a parameter or a swept name; {unknown.args[0]}"
            ) from None

    if "^" in formula:
        raise InputError("write a power with **, not ^")
    if len(formula) > _LONGEST:
        raise InputError(f"a formula may have at most {_LONGEST} characters")
    evaluator = SimpleEval(functions=_FUNCTIONS)
    evaluator.operators = evaluator.operators | {ast.Pow: _power}
    evaluator.nodes[ast.Name] = evaluator.nodes[ast.Attribute] = name
    try:
        tree = ast.parse(formula.strip().replace(".lambda", ".lambda_"), mode="eval")
        value = evaluator.eval(formula, previously_parsed=tree.body)
    except FunctionNotDefined as error:
        hint = suggest(error.func_name, _FUNCTIONS)
        raise InputError(f"there is no function {error.func_name}; {hint}") from None
    except (SyntaxError, InvalidExpression, RecursionError):
        raise InputError("it is neither a number nor arithmetic") from None
    except OverflowError:
        raise InputError("the number is too large") from None
    except (ArithmeticError, ValueError, TypeError) as error:
        raise InputError(str(error)) from None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"it gives {value!r}, which is not a number")
    return value


def _power(base: float, exponent: float) -> float:
    math.pow(base, exponent)  # Overflows at once, where whole numbers would grow for minutes.
    return base**exponent
