"""Attachments that cannot be fetched or read."""

from bot.wording import Sentence

TOO_LARGE = Sentence(
    "{name} is larger than the limit of {limit:,} bytes, so I did not read it.",
    "{name} 超过了 {limit:,} 字节的上限，我没有读取它。",
)
NOT_DOWNLOADED = Sentence("I could not download {name}: {reason}.", "无法下载 {name}：{reason}。")
NOT_UPLOADED = Sentence("I could not upload {name}: {reason}.", "无法上传 {name}：{reason}。")
