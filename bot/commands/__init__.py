"""The chat commands. Each is a function under `@command`, in any module of this folder."""

from importlib import import_module
from pkgutil import iter_modules

from bot.commands.registry import REGISTRY, run_command

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["REGISTRY", "run_command"]
