"""Choosing a model and its effort."""

from bot.wording import Sentence

MODEL_HELP = Sentence("Show the models, or switch to one", "查看模型，或切换模型")
MODELS = Sentence("Models", "模型")
WINDOW = Sentence("{window:,} tokens · {share:.0%} full", "{window:,} token · 已用 {share:.0%}")
NEXT_TURN = Sentence("next turn ~{cost}", "下一轮 ~{cost}")
CURRENT = Sentence("✓ current", "✓ 当前")
WILL_OVERFLOW = Sentence("⚠️ will overflow (room for {line:,})", "⚠️ 将会溢出（可用 {line:,}）")
MORE_MODELS = Sentence(
    "For a model without a button, type !model and its name.", "没有按钮的模型，请输入 !model 加名称。"
)
SEVERAL = Sentence("Several models match “{name}”.", "有多个模型与“{name}”匹配。")
NO_SUCH_MODEL = Sentence("No model matches “{name}”.", "没有与“{name}”匹配的模型。")
ALREADY = Sentence("The model here is already {model}.", "这里已经在使用 {model}。")
SWITCHED = Sentence(
    "Switched to {model}. This conversation fills {share:.0%} of its window.",
    "已切换到 {model}。此对话占其窗口的 {share:.0%}。",
)
COMPRESSED = Sentence("Switched to {model}.", "已切换到 {model}。")
CHANNEL_DEFAULT = Sentence(
    "New threads in this channel will use {model}.", "此频道的新消息列将使用 {model}。"
)
OVERFLOW_TITLE = Sentence("{model} will overflow", "{model} 将会溢出")
WOULD_OVERFLOW = Sentence(
    "This conversation is too large for {model}. I can summarise its older part first. "
    "Until then, {current} stays.",
    "此对话对 {model} 来说太大了。我可以先把较早的部分写成摘要。在此之前仍使用 {current}。",
)
THIS_THREAD = Sentence("This conversation", "此对话")
TOKENS = Sentence("{count:,} tokens", "{count:,} token")
ROOM = Sentence(
    "room for {line:,} tokens; the rest of its {window:,} is kept for answers",
    "可容纳 {line:,} 个 token；{window:,} 中的其余部分留给回答",
)
COMPRESS_AND_SWITCH = Sentence("Compress and switch", "压缩并切换")
STAYS = Sentence("The model is still {model}.", "模型仍是 {model}。")
NEVER_FITS = Sentence(
    "{model} will overflow whatever I compress: pins, tools and standing instructions take {size:,} of the "
    "{line:,} tokens that it can be sent. See !pins and !context detail.",
    "无论怎样压缩，{model} 都将会溢出：置顶、工具和常驻指令已占其可用的 {line:,} 个 token 中的 {size:,} 个。"
    "请查看 !pins 和 !context detail。",
)

EFFORT_HELP = Sentence("Show or set how hard the model thinks", "查看或设置模型的思考强度")
EFFORT = Sentence("Effort", "思考强度")
EFFORT_SET = Sentence("Effort is now {level}.", "思考强度已设为 {level}。")
MAY_STILL_REASON = Sentence(
    "{model} has no off switch set up, so it may still reason.",
    "{model} 没有配置关闭思考的开关，因此仍可能进行推理。",
)
NO_SUCH_LEVEL = Sentence("“{level}” is not a level.", "“{level}”不是有效的级别。")
NO_EFFORT = Sentence("None is set, so the model decides.", "尚未设置，由模型自行决定。")
HINTS = {
    "off": Sentence("No reasoning, where the model allows it", "不推理（如果模型允许）"),
    "minimal": Sentence("The quickest answers", "回答最快"),
    "low": Sentence("Simple questions", "简单的问题"),
    "medium": Sentence("Everyday work", "日常工作"),
    "high": Sentence("Hard problems", "难题"),
    "xhigh": Sentence("Very hard problems; slow", "很难的问题；较慢"),
    "max": Sentence("All that most models offer; slow and costly", "多数模型的上限；又慢又贵"),
    "ultra": Sentence("Beyond max; few models accept it", "高于 max；很少有模型支持"),
}
