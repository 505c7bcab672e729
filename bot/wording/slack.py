"""What only Slack says: its private notices, its thread chooser, and why a file would not move."""

from bot.wording import Sentence

OUT_OF_DATE = Sentence("That button is out of date.", "该按钮已过期。")
NOT_ALLOWED = Sentence("You are not allowed to use this bot.", "你没有使用此机器人的权限。")
NOT_HERE = Sentence(
    "I do not work here. Use a direct message with me, or a channel that I serve.",
    "我无法在这里工作。请私信我，或到我所服务的频道里使用。",
)
WHICH_THREAD = Sentence("Which thread is {command} for?", "{command} 要用于哪个消息列？")
NO_THREADS = Sentence(
    "You have no thread with me in this channel yet. Mention me to start one.",
    "你在此频道还没有与我的消息列。提及我即可开始。",
)
TYPED = Sentence("{name} asked for {command}", "{name} 使用了 {command}")
NO_NEW_THREAD = Sentence(
    "I could not start a thread here. Invite me to the channel, or type !catchup in it.",
    "我无法在这里新建消息列。请邀请我加入频道，或在频道里输入 !catchup。",
)
NEW_THREADS = Sentence("New threads in this channel", "此频道中的新消息列")
TIMELINE = Sentence(
    "The main timeline, whose model and effort new threads take", "主时间线（新消息列沿用其模型和思考强度）"
)
UNTITLED = Sentence("A thread without text", "没有文字的消息列")
CHOOSE = Sentence("Choose", "选择")
OPEN_THREAD = Sentence("Open the thread", "打开消息列")
SENT_TO_THREAD = Sentence("I will answer in the thread.", "我会在消息列中回复。")
SENT_TO_CHANNEL = Sentence(
    "I will answer in the channel. If nothing appears, invite me to it.",
    "我会在频道中回复。如果没有看到回复，请邀请我加入频道。",
)
SENT_TO_DM = Sentence("I will answer in our direct messages.", "我会在私信中回复。")
ASK_IN_DM = Sentence("Please send that to me in a direct message.", "请通过私信把它发给我。")
TOO_LONG_TO_CHOOSE = Sentence(
    "That is too long for a slash command. Type it in the thread, with ! in place of /.",
    "内容太长，无法作为斜杠命令发送。请在消息列中输入，并用 ! 代替 /。",
)
CONTROLS = Sentence("Controls for this conversation", "此对话的控制项")
MODEL = Sentence("Model", "模型")
EFFORT = Sentence("Effort", "思考强度")
CONTEXT = Sentence("Context", "上下文")
USAGE = Sentence("Usage", "用量")
COMPACT = Sentence("Compact context", "压缩上下文")
NEW = Sentence("New conversation", "新对话")

MISSING_SCOPE = Sentence(
    "the Slack app lacks the {scope} scope; an admin can add it and reinstall the app",
    "Slack 应用缺少 {scope} 权限，管理员可以添加该权限并重新安装应用",
)
ELSEWHERE = Sentence("it is not stored in Slack", "它并非存储在 Slack 中")
SLACK_SAID = Sentence("Slack answered {code}", "Slack 返回了 {code}")
SLACK_AWAY = Sentence("Slack could not be reached", "无法连接 Slack")
