"""What stands under a reply that is not shown in full."""

from bot.wording import Sentence

IN_FILE = Sentence(
    "This is too long for {limit} messages, so only its start is shown here. All of it is in {name}.",
    "内容太长，{limit} 条消息放不下，这里只显示开头。完整内容见 {name}。",
)
NO_FILE = Sentence(
    "This is too long for {limit} messages, so only its start is shown here. {reason}",
    "内容太长，{limit} 条消息放不下，这里只显示开头。{reason}",
)
NO_CODE_FILE = Sentence(
    "The code above was too long for one message, so I tried to send it whole as a file. {reason}",
    "上面的代码太长，一条消息放不下，因此我尝试将完整代码作为文件发送。{reason}",
)
REST_STOPPED = Sentence(
    "Stopped. I did not post the rest; !export has the whole conversation.",
    "已停止。其余内容没有发出；可用 !export 导出完整对话。",
)
INTERRUPTED = Sentence("This step was interrupted.", "此步骤已中断。")
