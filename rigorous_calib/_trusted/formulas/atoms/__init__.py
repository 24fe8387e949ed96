"""One file for each atom that a formula can name. A wrong fact in one is a wrong theorem."""

from importlib import import_module
from pkgutil import iter_modules

for _file in iter_modules(__path__):
    import_module(f"{__name__}.{_file.name}")
