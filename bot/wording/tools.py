"""Tool calls, their approval, and skills."""

from bot.wording import Sentence

APPROVE = Sentence("Run {tool}?", "要运行 {tool} 吗？")
RUN = Sentence("Approve", "批准")
REFUSE = Sentence("Refuse", "拒绝")
WHO_APPROVES = Sentence(
    "{name} or an admin can answer, within {minutes:g} min.", "{name} 或管理员可以在 {minutes:g} 分钟内回答。"
)
APPROVERS_CAN = Sentence(
    "Who can approve, within {minutes:g} min: {names}", "可以在 {minutes:g} 分钟内批准的人：{names}"
)
NO_APPROVER = Sentence(
    "This needs an approver other than the asker, and none can see it here. It did not run.",
    "这需要提问者以外的批准人同意，但这里没有批准人能看到，因此没有运行。",
)
APPROVED_BY = Sentence("Approved by {name}.", "已批准，批准人：{name}。")
REFUSED_BY = Sentence("Refused by {name}, so it did not run.", "已拒绝，没有运行。拒绝人：{name}。")
APPROVED = Sentence("Approved.", "已批准。")
REFUSED = Sentence("Refused, so it did not run.", "已拒绝，没有运行。")
EXPIRED = Sentence("Nobody answered in time, so it did not run.", "没有人及时回答，因此没有运行。")
WITHDRAWN = Sentence("The turn ended first, so it did not run.", "这一轮已先行结束，因此没有运行。")
EARLIER_CALLS = Sentence("Earlier calls: {count:,}.", "更早的调用：{count:,} 次。")

SKILL_HELP = Sentence("List the skills, or load one", "列出技能，或加载一个技能")
SKILLS = Sentence("Skills", "技能")
NO_SKILLS = Sentence(
    "No skills are set up. An admin can add them with skills_dir.",
    "尚未配置技能。管理员可以通过 skills_dir 添加。",
)
NO_SUCH_SKILL = Sentence("There is no skill named “{name}”.", "没有名为“{name}”的技能。")
SKILL_LOADED = Sentence("Loaded the skill {name}: {size:,} tokens.", "已加载技能 {name}：{size:,} 个 token。")
SKILL_TOO_LARGE = Sentence(
    "The skill {name} is {size:,} tokens, and this model has room for {room:,}.",
    "技能 {name} 有 {size:,} 个 token，而此模型只能容纳 {room:,} 个。",
)
