"""Usage, budgets and reports."""

from bot.wording import Sentence

CACHED = Sentence("{share:.1%} cached", "{share:.1%} 已缓存")
CALLS = Sentence("calls: {count:,}", "调用：{count:,}")

USAGE_HELP = Sentence(
    "Show this conversation's tokens and cost, and your budget", "显示此对话的 token 用量、费用和你的预算"
)
USAGE = Sentence("Usage in this conversation", "此对话的用量")
NO_CALLS = Sentence("No model has been called here yet.", "这里还没有调用过模型。")
TOTAL = Sentence("Total", "合计")
COST_IS_ESTIMATED = Sentence(
    "Costs are as the provider states them, or else estimates from the prices in the config.",
    "费用以服务商给出的为准；未给出时，根据配置中的价格估算。",
)

BUDGETS = {
    ("person", "day"): Sentence("Your daily budget", "你的每日预算"),
    ("person", "month"): Sentence("Your monthly budget", "你的每月预算"),
    ("channel", "day"): Sentence("This channel's daily budget", "此频道的每日预算"),
    ("channel", "month"): Sentence("This channel's monthly budget", "此频道的每月预算"),
    ("overall", "day"): Sentence("The overall daily budget", "每日总预算"),
    ("overall", "month"): Sentence("The overall monthly budget", "每月总预算"),
}
TOKENS_SPENT = Sentence(
    "{spent:,} of {limit:,} tokens used; resets on {resets} at 00:00 UTC",
    "已用 {spent:,} / {limit:,} token；将于 {resets} 00:00 UTC 重置",
)
MONEY_SPENT = Sentence(
    "{spent} of {limit} used; resets on {resets} at 00:00 UTC",
    "已用 {spent} / {limit}；将于 {resets} 00:00 UTC 重置",
)
BUDGET_WARNING = Sentence("⚠️ {budget} has passed 80%: {state}.", "⚠️ {budget}已超过 80%：{state}。")
BUDGET_SPENT = Sentence("{budget} is spent: {state}.", "{budget}已用完：{state}。")

REPORT_HELP = Sentence("Show this month's usage and cost, for everyone", "显示本月所有人的用量和费用")
REPORT = Sentence("Usage since {since}", "自 {since} 以来的用量")
REPORT_BY = Sentence("I can report by: {groupings}.", "可以按这些方式统计：{groupings}。")
FULL_REPORT = Sentence(
    "The largest and latest. For all of it, run longthread report.",
    "仅显示最大和最近的几项。完整内容请运行 longthread report。",
)
GROUPINGS = {
    "person": Sentence("Person", "成员"),
    "channel": Sentence("Channel", "频道"),
    "model": Sentence("Model", "模型"),
    "day": Sentence("Day", "日期"),
}
