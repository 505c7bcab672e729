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
UNKNOWN_TYPE = Sentence(
    "I cannot read files of the type of {name}. I read text, code, PDF, Word (.docx) and images.",
    "我无法读取 {name} 这种类型的文件。我能读取文本、代码、PDF、Word（.docx）和图片。",
)
BINARY = Sentence(
    "{name} holds binary data (NUL bytes), not text. I read text, code, PDF, Word (.docx) and images.",
    "{name} 含有二进制数据（NUL 字节），不是文本。我能读取文本、代码、PDF、Word（.docx）和图片。",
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
OLD_WORD = Sentence(
    "{name} is in Word's old format. Save it as .docx or PDF and send it again.",
    "{name} 是旧版 Word 格式。请另存为 .docx 或 PDF 后重新发送。",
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
