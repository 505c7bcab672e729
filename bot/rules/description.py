"""What `!context` and `!help` say of the rules that apply."""

from collections.abc import Iterator

from bot.domain.settings import ChannelRules
from bot.domain.text import one_line
from bot.rules.policy import Policy
from bot.wording import rules as words

_LINE_CHARACTERS = 300


def describe(policy: Policy) -> str:
    """Empty where nothing differs from the config's general settings."""
    lines = list(_of_channel(policy, policy.rules)) if policy.rules else []
    lines += (
        [policy.refusal] if policy.refusal else filter(None, map(policy.why_not, policy.for_anyone.models))
    )
    listed = [f"• {one_line(line, _LINE_CHARACTERS)}" for line in lines]
    return "\n".join([words.HEADING(), *listed]) if listed else ""


def _of_channel(policy: Policy, rules: ChannelRules) -> Iterator[str]:
    here = policy.for_anyone
    if rules.instructions:
        yield words.INSTRUCTIONS(value=rules.instructions)
    if rules.models:
        yield words.MODELS(value=", ".join(model.title for model in here.models))
    if rules.default_model:
        yield words.DEFAULT_MODEL(value=here.model_or_default(None).title)
    if here.recall != policy.everywhere.recall:
        yield words.BY_WORDS()
    if rules.tools is not None:
        yield words.TOOLS(value=", ".join(rules.tools) or words.NONE())
    if rules.approvers:
        yield words.APPROVERS(value=", ".join(rules.approvers))
    if rules.reply:
        yield words.REPLY[rules.reply]()
    if rules.memory:
        yield words.MEMORY[rules.memory]()
    if rules.lead_in is not None:
        yield words.LEAD_IN(value=rules.lead_in)
    if rules.idle_days is not None:
        yield words.IDLE_DAYS(days=rules.idle_days) if rules.idle_days else words.KEPT()
