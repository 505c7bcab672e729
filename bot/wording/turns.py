"""What is said around an answer, or instead of one."""

from bot.wording import Sentence

STOP_HELP = Sentence("Stop the running answer or compaction", "停止正在进行的回答或压缩")
RETRY_HELP = Sentence(
    "Answer the last message again, or let another model try", "重新回答上一条消息，或换一个模型来回答"
)
RETRY_WITH = Sentence("After !retry, name one of: {models}.", "请在 !retry 后写上其中之一：{models}。")
STOPPED = Sentence("Stopped.", "已停止。")
DELETED_MEANWHILE = Sentence(
    "A message was deleted meanwhile, so I have dropped this reply.",
    "期间有消息被删除，因此我没有发出这条回复。",
)
DRAFT_STOPPED = Sentence("Stopped the summary that I was drafting.", "已停止正在起草的摘要。")
NOTHING_RUNNING = Sentence("Nothing is running here.", "这里没有正在进行的任务。")
NOTHING_TO_RETRY = Sentence("There is no message to answer again.", "没有可以重新回答的消息。")
CUT_OFF = Sentence(
    "The answer reached the model's output limit. Ask me to go on.",
    "回答达到了模型的输出上限。可以让我继续。",
)
FELL_SILENT = Sentence(
    "Several people are talking here, so from now on I only listen. Mention me when you want an answer.",
    "这里有多人在讨论，所以从现在起我只旁听。需要我回答时，请 @ 提及我。",
)
CLEANED = Sentence(
    "This conversation was idle for a long time, so its history was deleted. I am starting afresh.",
    "此对话长时间无人使用，历史记录已被删除。我将重新开始。",
)
SET_ASIDE = Sentence(
    "I could not handle a message here, so I have set it aside.",
    "我无法处理这里的一条消息，已将它搁置。",
)
CANNOT_REDO = Sentence(
    "I cannot find that message in the chat. Please send it again.", "我在聊天中找不到那条消息，请重新发送。"
)
CUTTING = Sentence(
    "I sent {model} about {sent:,} tokens, but it counted only {reported:,}. Its server seems to cut long "
    "requests silently. An admin should lower context_window, or raise the server's own window.",
    "我向 {model} 发送了约 {sent:,} 个 token，但它只统计到 {reported:,} 个。它的服务器似乎在悄悄截断长请求。"
    "请管理员调低 context_window，或调大服务器自身的窗口。",
)

TOO_LARGE = Sentence(
    "That is about {size:,} tokens, and even after a compaction {model} has room for only {room:,}. "
    "I have left it out of the conversation.",
    "这条消息约有 {size:,} 个 token，而 {model} 即使在压缩后也只能容纳 {room:,} 个。我没有把它加入对话。",
)
NO_ROOM = Sentence(
    "There is no room for that: pins, tools and standing instructions take {size:,} of the {line:,} tokens "
    "that {model} can be sent. See !context detail.",
    "放不下这条消息：置顶、工具和常驻指令已占 {model} 可用的 {line:,} 个 token 中的 {size:,} 个。"
    "请查看 !context detail。",
)
SPLIT = Sentence(
    "Split it into smaller messages, or attach it as a file.", "请把它拆成几条消息，或作为文件发送。"
)
SPLIT_OR_SWITCH = Sentence(
    "Split it into smaller messages, attach it as a file, or use !model to switch to: {models}.",
    "请把它拆成几条消息、作为文件发送，或用 !model 切换到：{models}。",
)
TOO_MANY_CHARACTERS = Sentence(
    "That message has {size:,} characters, and the limit is {limit:,}. Split it, or attach it as a file.",
    "这条消息有 {size:,} 个字符，上限是 {limit:,}。请拆分后发送，或作为文件发送。",
)
TOO_MANY_FILES = Sentence(
    "I read at most {limit:,} files at a time, so I left the others out.",
    "我一次最多读取 {limit:,} 个文件，其余的没有读取。",
)
TOO_FAST = Sentence(
    "You have reached the limit of {limit:,} answers a minute. Wait a little, and send that again.",
    "你已达到每分钟 {limit:,} 次回答的上限。请稍等片刻再发送。",
)
FLOOD = Sentence(
    "You have reached the limit of {limit:,} commands and refusals a minute. For up to a minute I will "
    "ignore your commands, and refuse without a reply. !stop still works.",
    "你已达到每分钟 {limit:,} 次命令和拒绝的上限。接下来最多一分钟内，我会忽略你的命令，拒绝时也不再回复。"
    "!stop 仍然有效。",
)
THREAD_QUEUE_FULL = Sentence(
    "This conversation has reached the limit of {limit:,} waiting messages. Send that again later.",
    "此对话中等待回答的消息已达到 {limit:,} 条的上限。请稍后再发送。",
)
PERSON_QUEUE_FULL = Sentence(
    "You have reached the limit of {limit:,} waiting messages. Send that again later.",
    "你等待回答的消息已达到 {limit:,} 条的上限。请稍后再发送。",
)

CANNOT_SEE = Sentence(
    "{model} cannot see images, so it gets only the name of {name}.",
    "{model} 看不到图片，只会得到文件名 {name}。",
)
MODELS_THAT_SEE = Sentence("These models can: {models}.", "这些模型可以看图：{models}。")
NO_MODEL_SEES = Sentence("No model here can.", "这里没有能看图的模型。")
