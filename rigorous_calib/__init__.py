"""Certified bounds on the calibration functions of multiclass surrogate losses."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import symbolic
    from ._api.bounds import delta_binary, delta_max
    from ._api.certificate import Certificate
    from ._api.checking import verify
    from ._api.conditions import conditions
    from ._api.curve import curve
    from ._api.explain import explain
    from ._api.export import export
    from ._api.prove import prove
    from ._api.rate import rate
    from ._api.risk import risk_bound
    from ._api.sweep import sweep
    from ._coq.errors import Unexportable
    from ._format.allowance import allow_work
    from ._trusted.errors import InputError, Rejected

__all__ = [
    "Certificate",
    "InputError",
    "Rejected",
    "Unexportable",
    "allow_work",
    "conditions",
    "curve",
    "delta_binary",
    "delta_max",
    "explain",
    "export",
    "prove",
    "rate",
    "risk_bound",
    "sweep",
    "symbolic",
    "verify",
]

# Imported on first use, so that checking a certificate loads neither numpy nor the search.
_HOMES = {
    "Certificate": "_api.certificate",
    "InputError": "_trusted.errors",
    "Rejected": "_trusted.errors",
    "Unexportable": "_coq.errors",
    "allow_work": "_format.allowance",
    "conditions": "_api.conditions",
    "curve": "_api.curve",
    "delta_binary": "_api.bounds",
    "delta_max": "_api.bounds",
    "explain": "_api.explain",
    "export": "_api.export",
    "prove": "_api.prove",
    "rate": "_api.rate",
    "risk_bound": "_api.risk",
    "sweep": "_api.sweep",
    "verify": "_api.checking",
}


def __getattr__(name: str) -> Any:
    if name == "symbolic":
        return import_module(f"{__name__}.symbolic")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
