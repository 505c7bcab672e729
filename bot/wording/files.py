"""Attachments that cannot be fetched or read."""

from bot.wording import Sentence

TOO_LARGE = Sentence(
    "{name} is larger than the limit of {limit:,} bytes, so I did not read it.",
    "{name} 超过了 {limit:,} 字节的上限，我没有读取它。",
)
NOT_DOWNLOADED = Sentence("I could not download {name}: {reason}.", "无法下载 {name}：{reason}。")
NOT_UPLOADED = Sentence("I could not upload {name}: {reason}.", "无法上传 {name}：{reason}。")

EMPTY = Sentence("{name} is empty, so there is nothing to read.", "{name} 是空的，没有可读取的内容。")
TOO_LONG = Sentence(
    "{name} has more than the limit of {limit:,} characters, so I did not read it. Send it in parts.",
    "{name} 超过了 {limit:,} 个字符的上限，我没有读取它。请分成几部分发送。",
)
FOLDED = Sentence(
    "{name} is too large for {model} to read whole, so it gets only the start, the end and the unusual "
    "lines, with repeats counted. To bring up other parts, name words that are in them.",
    "{name} 太大，{model} 无法完整读取，只会看到开头、结尾和不寻常的行，重复的行只计数。"
    "如需查看其他部分，请说出其中的关键词。",
)
FOLDED_WITH_TOOL = Sentence(
    "{name} is too large for {model} to read whole, so it gets only the start, the end and the unusual "
    "lines, with repeats counted. It can search the rest, and read any range of lines.",
    "{name} 太大，{model} 无法完整读取，只会看到开头、结尾和不寻常的行，重复的行只计数。"
    "它可以搜索其余内容，也可以按行号读取。",
)
_READABLE = Sentence(
    "I read text, code, PDF, Word, Excel, PowerPoint, email, images, and zip or gzip archives.",
    "我能读取文本、代码、PDF、Word、Excel、PowerPoint、邮件、图片，以及 zip 或 gzip 压缩包。",
)
UNKNOWN_TYPE = Sentence(
    "I cannot read files of the type of {name}. " + _READABLE.en,
    "我无法读取 {name} 这种类型的文件。" + _READABLE.zh,
)
BINARY = Sentence(
    "{name} holds binary data (NUL bytes), not text. " + _READABLE.en,
    "{name} 含有二进制数据（NUL 字节），不是文本。" + _READABLE.zh,
)
AUDIO = Sentence(
    "{name} is audio, which I cannot listen to. Type your message, or send a transcript.",
    "{name} 是音频，我无法收听。请输入文字，或发送文字记录。",
)
VIDEO = Sentence(
    "{name} is a recording, and I cannot play video or audio. Send screenshots or a transcript.",
    "{name} 是录像，我无法播放视频或音频。请发送截图或文字记录。",
)
BAD_BYTES = Sentence(
    "I read {name}, with � in place of bytes that are not UTF-8 text: {count:,} in all, the first in line "
    "{line:,}. If they matter, save it as UTF-8 and send it again.",
    "我已读取 {name}，其中 {count:,} 个字节不是 UTF-8 文本，已用 � 代替，第一处在第 {line:,} 行。"
    "如果这些内容重要，请另存为 UTF-8 后重新发送。",
)
NOT_UNICODE = Sentence(
    "{name} is not text in UTF-8. If it is text, save it as UTF-8 and send it again.",
    "{name} 不是 UTF-8 编码的文本。如果它是文本，请另存为 UTF-8 后重新发送。",
)
DAMAGED = Sentence(
    "{name} is damaged, or is not what its name says, so I could not read it.",
    "{name} 已损坏，或其内容与文件名不符，我无法读取。",
)
LOCKED = Sentence(
    "{name} is locked with a password. Send a copy without one.",
    "{name} 有密码保护。请发送一份没有密码的副本。",
)
SCANNED = Sentence(
    "{name} has no text in it; it may be a scan. Run text recognition on it, or send its pages as images.",
    "{name} 中没有文字，可能是扫描件。请先进行文字识别，或把页面作为图片发送。",
)
OLD_FORMAT = Sentence(
    "{name} is in {program}'s old format. Save it as {suffix} or PDF and send it again.",
    "{name} 是旧版 {program} 格式。请另存为 {suffix} 或 PDF 后重新发送。",
)
OUTLOOK = Sentence(
    "{name} is in Outlook's own format. Save it as .eml or PDF and send it again.",
    "{name} 是 Outlook 专用格式。请另存为 .eml 或 PDF 后重新发送。",
)
ONLY_PICTURES = Sentence(
    "{name} has pictures, but no text. Send them as images.",
    "{name} 中只有图片，没有文字。请把它们作为图片发送。",
)
COLUMNS_NOT_KEPT = Sentence(
    "{name} is long, so from page {page:,} on I read its text without lining up the columns of tables.",
    "{name} 很长，从第 {page:,} 页起我只读取了文字，没有对齐表格的各列。",
)
HOLDS_TOO_MANY = Sentence(
    "{name} holds more than the limit of {limit:,} files, so I did not read it.",
    "{name} 包含的文件超过了 {limit:,} 个的上限，我没有读取它。",
)
NESTED_TOO_DEEP = Sentence(
    "{name} is packed more than {limit} levels deep, so I did not read it.",
    "{name} 的嵌套超过了 {limit} 层，我没有读取它。",
)
UNKNOWN_PACKING = Sentence(
    "I cannot unpack {name}, because of how it is compressed. Send it as an ordinary zip or gzip archive.",
    "我不支持 {name} 的压缩方式，无法解压。请以普通的 zip 或 gzip 压缩包发送。",
)
IMAGE_INSIDE = Sentence(
    "{name} is an image inside another file. For me to see it, send it by itself.",
    "{name} 是另一个文件中的图片。如需我查看，请单独发送。",
)
MORE_NOTES = Sentence(
    "{count:,} more files in {name} were not read, or not in full.",
    "{name} 中还有 {count:,} 个文件未能读取或未能完整读取。",
)
TOO_TALL = Sentence(
    "{name} is too tall for me to keep it legible. Send it in parts.",
    "{name} 太长，缩小后将无法辨认。请分成几部分发送。",
)
TOP_SLICES = Sentence(
    "{name} is too tall for {model} to see all of it, so it gets the top {count} of {of} slices. "
    "Send the rest by itself, or switch to a larger model.",
    "{name} 太长，{model} 无法全部查看，只会看到 {of} 段中最上面的 {count} 段。"
    "请单独发送其余部分，或换用更大的模型。",
)
NO_HEIC = Sentence(
    "{name} is a HEIC image. Send it as PNG or JPEG, or ask an admin to install my `heic` extra.",
    "{name} 是 HEIC 图片。请以 PNG 或 JPEG 格式发送，或请管理员安装 `heic` 可选依赖。",
)
UNPACKS_TOO_LARGE = Sentence(
    "{name} unpacks to more than the limit of {limit:,} bytes, so I did not read it.",
    "{name} 解压后超过了 {limit:,} 字节的上限，我没有读取它。",
)
TOO_MANY_PIXELS = Sentence(
    "{name} has more than the limit of {limit:,} pixels. Send a smaller copy.",
    "{name} 超过了 {limit:,} 像素的上限。请发送一份较小的副本。",
)
UNKNOWN_IMAGE = Sentence(
    "I cannot open the image format of {name}. Send it as PNG or JPEG.",
    "我无法打开 {name} 的图片格式。请以 PNG 或 JPEG 格式发送。",
)
TOO_SLOW = Sentence(
    "Reading {name} took more than {seconds:g} seconds, so I stopped. Send only the part that matters.",
    "读取 {name} 超过了 {seconds:g} 秒，我已停止。请只发送需要的部分。",
)
TOO_COMPLEX = Sentence(
    "Reading {name} takes more memory than I allow for a file. Send only the part that matters.",
    "读取 {name} 所需的内存超过了单个文件的上限。请只发送需要的部分。",
)
READER_FAILED = Sentence(
    "I could not read {name}: my file reader failed. Try again later.",
    "无法读取 {name}：文件读取程序出错。请稍后再试。",
)
ENCRYPTED_MAIL = Sentence(
    "{name} is encrypted, so I read only its headers. Paste its text instead.",
    "{name} 已加密，我只读取了邮件头。请直接粘贴正文。",
)
