"""Strict readers for the JSON values in a certificate."""

import json
import re
from typing import Any

from gmpy2 import mpq

from . import limits
from .errors import Rejected, require

Json = Any

_RATIONAL = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?")


def _shown(value: Json) -> str:
    return ascii(value)[:40]


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    value = dict(pairs)
    require(len(value) == len(pairs), "an object repeats a key")
    return value


def _inexact(text: str) -> None:
    raise Rejected(f"{text[:40]} is not an integer; write other numbers as fractions in quotes")


def parse(text: str | bytes) -> Json:
    try:
        return json.loads(
            text, object_pairs_hook=_object, parse_float=_inexact, parse_constant=_inexact
        )
    except RecursionError:
        raise Rejected(f"the file nests over {limits.JSON_DEPTH} deep") from None
    except ValueError as error:
        raise Rejected(f"the file is not whole, valid JSON ({error})") from None


def rational(value: Json) -> mpq:
    if type(value) is str and len(value) <= limits.DIGITS and _RATIONAL.fullmatch(value):
        return mpq(value, 10)
    raise Rejected(f"{_shown(value)} is not a fraction of at most {limits.DIGITS} characters")


def integer(value: Json, least: int, most: int) -> int:
    if type(value) is int and least <= value <= most:
        return value
    raise Rejected(f"{_shown(value)} is not an integer from {least} to {most}")


def array(value: Json, length: int | None = None) -> list[Json]:
    if type(value) is not list:
        raise Rejected(f"{_shown(value)} is not a list")
    if length is not None and len(value) != length:
        raise Rejected(f"a list has {len(value)} entries where {length} are needed")
    return value


def rationals(value: Json, length: int | None = None) -> tuple[mpq, ...]:
    return tuple([rational(entry) for entry in array(value, length)])


def choice(value: Json, options: Any) -> str:
    if type(value) is str and value in options:
        return value
    raise Rejected(f"{_shown(value)} is not one of: {', '.join(options)}")


def record(value: Json, required: str, optional: str = "") -> dict[str, Json]:
    """An object with all the required keys and no unknown one. Keys are separated by spaces."""
    if type(value) is not dict:
        raise Rejected(f"{_shown(value)} is not an object")
    needed = required.split()
    for key in needed:
        require(key in value, f"the key '{key}' is missing")
    for key in value:
        if key not in needed and key not in optional.split():
            raise Rejected(f"the key {_shown(key)} is unknown")
    return value
