"""What a search for a claim comes back with."""

from dataclasses import dataclass

from ..._trusted.reading import Json
from ..draft import Draft


@dataclass
class Finding:
    """A verdict, with its proof. Under "undecided" that is a proof of `instead`, if any."""

    verdict: str
    draft: Draft | None = None
    failure: dict[str, Json] | None = None
    instead: dict[str, Json] | None = None
    reason: str | None = None
    unchecked: str | None = None  # what the search believes
    advice: str | None = None  # with it, the reason already says whether time ran out
