"""Longthread's own tools. Each module of this folder defines one, as `TOOL`."""

from importlib import import_module
from pkgutil import iter_modules

from bot.tools.tool import Tool

_FOUND: list[Tool] = [import_module(f"{__name__}.{module.name}").TOOL for module in iter_modules(__path__)]
BUILTIN_TOOLS = {tool.spec.name: tool for tool in sorted(_FOUND, key=lambda tool: tool.position)}
