"""One [[mcp]] entry of the config file."""

from typing import Self

from pydantic import Field, SecretStr, model_validator

from bot.domain.patterns import matches
from bot.domain.setting_types import Folder, Name, Names, People, Section


class McpServer(Section):
    name: Name

    # A program that we start, and talk to over its standard input and output.
    command: Name | None = None
    args: tuple[str, ...] = ()
    env: dict[str, SecretStr] = Field(default_factory=dict)
    cwd: Folder | None = None

    # A server that speaks streamable HTTP. Its trailing slash is kept, since servers tell the two apart.
    url: str | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)

    tools: Names | None = None  # those to offer, by the server's own names or by patterns
    approvers: People | None = None
    safe: tuple[Name, ...] = ()  # tools that need no approval, by the server's own names
    timeout_seconds: float = Field(60, gt=0)

    def offers(self, tool: str) -> bool:
        return self.tools is None or matches(tool, self.tools)

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("needs either command or url")
        if self.url is None:
            if self.headers:
                raise ValueError("headers go with url; give a command its secrets in env")
        elif not self.url.lower().startswith(("http://", "https://")):
            raise ValueError("url must be an address that starts with http:// or https://")
        elif self.args or self.env or self.cwd:
            raise ValueError("args, env and cwd go with command; give a url its secrets in headers")
        return self
