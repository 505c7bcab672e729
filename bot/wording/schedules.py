"""What !schedule, !schedules and !unschedule say, and a schedule that runs."""

from bot.wording import Sentence

SCHEDULE_HELP = Sentence("Ask something here later, once or regularly", "稍后在这里提问，一次或定期")
SCHEDULES_HELP = Sentence("List this conversation's schedules", "列出本对话的定时任务")
UNSCHEDULE_HELP = Sentence("End a schedule", "取消一个定时任务")
SCHEDULES = Sentence("Schedules", "定时任务")
WEEKDAYS = Sentence("Mon Tue Wed Thu Fri Sat Sun", "周一 周二 周三 周四 周五 周六 周日")
WHAT = Sentence("Give a time, a colon, and what to ask.", "请依次写上时间、冒号和要问的内容。")
UNCLEAR = Sentence("I cannot read “{when}” as a time to come.", "我无法把“{when}”理解为将来的某个时间。")
EXAMPLES = Sentence(
    "Times are in {zone}. For example:\n"
    "!schedule in 20 minutes: Is the deploy done?\n"
    "!schedule tomorrow 9:00: What is still open?\n"
    "!schedule every weekday 9:00: !catchup\n"
    "!schedule every 2 weeks on Friday 15:00: What did we learn?\n"
    "!schedule 0 9 1 * *: Draft the monthly report.",
    "时间按 {zone} 计算。例如：\n"
    "!schedule 20分钟后：部署完成了吗？\n"
    "!schedule 明天 9:00：还有什么没解决？\n"
    "!schedule 每个工作日 9:00：!catchup\n"
    "!schedule 每两周的周五 15:00：我们学到了什么？\n"
    "!schedule 0 9 1 * *：起草月报。",
)
WHERE = Sentence(
    "A schedule needs a conversation. Type it in a thread, or in a DM.",
    "定时任务需要一个对话。请在消息列或私信中输入。",
)
ONLY_CATCHUP = Sentence(
    "A schedule can ask a question or run !catchup, and no other command.",
    "定时任务可以提问或运行 !catchup，不能运行其他命令。",
)
TOO_MANY = Sentence(
    "You have {limit} schedules, which is the limit. End one with !unschedule, in its conversation.",
    "你已有 {limit} 个定时任务，达到了上限。请在其所在的对话中用 !unschedule 取消一个。",
)
ONCE = Sentence(
    "Scheduled as number {number}, to run once. Next run: {next}.",
    "已设为第 {number} 个定时任务，只运行一次。下次运行：{next}。",
)
REPEATS = Sentence(
    "Scheduled as number {number}, to repeat until !unschedule. Next run: {next}.",
    "已设为第 {number} 个定时任务，会重复运行，直到 !unschedule。下次运行：{next}。",
)
NEXT = Sentence("next {next}", "下次 {next}")
NONE = Sentence(
    "There are no schedules in this conversation. Add one with !schedule WHEN: TEXT.",
    "本对话没有定时任务。可以用 !schedule 添加。",
)
NO_SUCH = Sentence("There is no schedule {number}.", "没有第 {number} 个定时任务。")
WHICH = Sentence("Give the schedule's number: !unschedule 1", "请给出定时任务的编号，例如：!unschedule 1")
NOT_YOURS = Sentence("Only {name}, or an admin, can end that schedule.", "只有 {name} 或管理员可以取消它。")
UNSCHEDULED = Sentence("Unscheduled: {text}", "已取消定时任务：{text}")
REMOVED = Sentence("The schedule that was edited has ended.", "被编辑的那个定时任务已取消。")
DUE = Sentence("⏰ Scheduled by {name}: {text}", "⏰ {name} 的定时任务：{text}")
SKIPPED = Sentence("This run is skipped. {reason}", "本次运行已跳过。{reason}")
ENDED = Sentence(
    "A schedule has ended, because {name} no longer has access here.",
    "一个定时任务已结束，因为 {name} 已无权在这里使用我。",
)
