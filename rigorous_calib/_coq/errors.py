"""Why a certificate is not exported."""


class Unexportable(Exception):
    """The certificate is sound, but a part of it has no Coq proof. The message names that part."""


class Shortfall(Unexportable):
    """The bounds that were derived for Coq miss the statement. More bits may reach it."""


class Undefined(Unexportable):
    """The loss was not shown to be defined. It may still be, inside the score set."""
