"""Which tiers of the checker a certificate rests on. docs/generate.py writes tiers.json."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from .._trusted.checker.conclusion import Concluded, kind_of
from .._trusted.reading import Json
from .._trusted.words.checked import Checked, described


@cache
def _table() -> Json:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def with_tiers(proved: Concluded | Checked, *more: str) -> Checked:
    checked = described(proved) if isinstance(proved, Concluded) else proved
    table = _table()
    used = {tier for rule in checked.rules for tier in table["rules"].get(rule, ())}
    used |= {"words", *checked.tiers, *more}
    used |= {*table["statements"].get(kind_of(checked.statement), ())}
    used |= {*table["targets"]} if "target" in checked.statement else set()
    return replace(checked, tiers=tuple(tier for tier in table["lines"] if tier in used))


def lines(checked: Checked) -> dict[str, int]:
    """About how many lines of code each of its tiers has."""
    return {tier: _table()["lines"][tier] for tier in checked.tiers}
