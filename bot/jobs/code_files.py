"""Names for the files that hold an answer's code blocks."""

from collections.abc import Sequence

from bot.domain.cards import Code

_OWN_ENDING = (
    "c cpp cs css csv diff go html ini java js json jsx kt lua md php "
    "py r rb rs scala sh sql swift tf toml ts tsx xml yaml yml"
)
_ENDINGS = {
    **{language: language for language in _OWN_ENDING.split()},
    **dict.fromkeys(("bash", "shell", "zsh"), "sh"),
    **dict.fromkeys(("c#", "csharp"), "cs"),
    "c++": "cpp",
    "javascript": "js",
    "kotlin": "kt",
    "markdown": "md",
    "powershell": "ps1",
    "python": "py",
    "ruby": "rb",
    "rust": "rs",
    "typescript": "ts",
}


def named(blocks: Sequence[Code]) -> dict[str, str]:
    """Each block's text, by its file's name: code.py, code-2.sql."""
    return {
        f"code{f'-{number}' if number > 1 else ''}.{_ENDINGS.get(code.language.lower(), 'txt')}": code.text
        for number, code in enumerate(blocks, 1)
    }
