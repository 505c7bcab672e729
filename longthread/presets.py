"""What `longthread init` knows about each provider. Model ids and windows are only first suggestions."""

from dataclasses import dataclass, replace

from adapters.llm.cache_marks import cache_of


@dataclass(frozen=True)
class Preset:
    base_url: str
    model: str
    context_window: int
    key_variable: str | None = None
    lines: tuple[str, ...] = ()  # further lines of its [[models]] table
    advice: str = ""

    def with_model(self, model: str) -> "Preset":
        """The preset for another model of this provider, which may have another kind of cache."""
        if not (cache := cache_of(model)):
            return replace(self, model=model)
        others = (line for line in self.lines if not line.startswith(("cache", "idle_")))
        return replace(self, model=model, lines=(*others, *_CACHE_LINES[cache]))


# The cheapest settings that benchmarks/bill.py finds.
_IDLE = "idle_compact_seconds = {}  # summarise a long, silent thread just before its cache expires"
_ANTHROPIC_CACHE = (
    'cache = "anthropic"',
    'cache_ttl = "1h"  # people often pause for over five minutes',
    _IDLE.format(3300),
)
_OPENAI_CACHE = ('cache = "openai"  # "prefix" for models before GPT-5.6', _IDLE.format(1500))
_CACHE_LINES = {"anthropic": _ANTHROPIC_CACHE, "openai": _OPENAI_CACHE, "prefix": ('cache = "prefix"',)}

_TOOLS = "tools = true"
_IMAGES = "multimodal = true"
_OFF_BY_EFFORT = 'efforts.off = { reasoning_effort = "none" }'
_OFF_BY_THINKING = 'efforts.off = { thinking = { type = "disabled" } }'
_OFF_BY_TEMPLATE = "efforts.off = { chat_template_kwargs = { enable_thinking = false } }"
_OPENAI = (
    'api = "responses"  # newer models combine tools and reasoning only on this API',
    *_OPENAI_CACHE,
    _TOOLS,
    _IMAGES,
    'efforts.off = { reasoning = { effort = "none" } }',
)

PRESETS = {
    "openai": Preset("https://api.openai.com/v1", "gpt-5.6-terra", 272_000, "OPENAI_API_KEY", _OPENAI),
    "azure": Preset(
        "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        "gpt-5.6-terra",
        272_000,
        "AZURE_OPENAI_API_KEY",
        _OPENAI,
        "base_url names your resource, and id is the name of your deployment.",
    ),
    "anthropic": Preset(
        "https://api.anthropic.com/v1",
        "claude-sonnet-4-6",
        200_000,
        "ANTHROPIC_API_KEY",
        (
            'api = "messages"  # the OpenAI-compatible API ignores effort, and caches nothing',
            *_ANTHROPIC_CACHE,
            _TOOLS,
            _IMAGES,
            _OFF_BY_THINKING,
        ),
        'From Claude 5.5 on, "disabled" is refused: remove efforts.off for those models.',
    ),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "gemini-3.8-flash",
        1_000_000,
        "GEMINI_API_KEY",
        (_TOOLS, _IMAGES, 'efforts.off = { reasoning_effort = "low" }  # Gemini 3 cannot stop reasoning'),
    ),
    "deepseek": Preset(
        "https://api.deepseek.com/v1",
        "deepseek-v4-pro",
        128_000,
        "DEEPSEEK_API_KEY",
        (_TOOLS, _OFF_BY_THINKING),
    ),
    "openrouter": Preset(
        "https://openrouter.ai/api/v1",
        "deepseek/deepseek-v4-pro",
        128_000,
        "OPENROUTER_API_KEY",
        (
            _TOOLS,
            'efforts.off = { reasoning = { effort = "none" } }',
            'extra_body.plugins = [{ id = "context-compression", enabled = false }]  # no silent cuts',
        ),
    ),
    "ark": Preset(
        "https://ark.cn-beijing.volces.com/api/v3",
        "doubao-seed-2-1-pro-260628",
        128_000,
        "ARK_API_KEY",
        (_TOOLS, _OFF_BY_THINKING),
    ),
    "dashscope": Preset(
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen-plus",
        128_000,
        "DASHSCOPE_API_KEY",
        (
            _TOOLS,
            "efforts.off = { enable_thinking = false }",
            "efforts.low = { enable_thinking = true, thinking_budget = 1024 }",
            "efforts.medium = { enable_thinking = true, thinking_budget = 4096 }",
            "efforts.high = { enable_thinking = true }",
        ),
        "Outside mainland China, take base_url from your Model Studio workspace.",
    ),
    "litellm": Preset(
        "http://localhost:4000/v1",
        "your-model",
        128_000,
        "LITELLM_API_KEY",
        advice="id is a model_name from the proxy's own config.",
    ),
    "ollama": Preset(
        "http://localhost:11434/v1",
        "qwen3:8b",
        4_096,
        lines=(_OFF_BY_EFFORT,),
        advice="Ollama silently drops what overflows. Raise OLLAMA_CONTEXT_LENGTH, then context_window.",
    ),
    "llama.cpp": Preset(
        "http://localhost:8081/v1",
        "local",
        8_192,
        lines=(_OFF_BY_TEMPLATE,),
        advice="Start llama-server with --port 8081, since Longthread has 8080, and -c for the window.",
    ),
    "lmstudio": Preset(
        "http://localhost:1234/v1",
        "qwen/qwen3-8b",
        4_096,
        advice="context_window is the context length that the model was loaded with.",
    ),
    "vllm": Preset(
        "http://localhost:8000/v1",
        "Qwen/Qwen3-8B",
        32_768,
        lines=(_OFF_BY_TEMPLATE,),
        advice="Start vLLM with --enable-prompt-tokens-details to see cached tokens.",
    ),
    "other": Preset(
        "http://localhost:8000/v1",
        "your-model",
        32_768,
        "MODEL_API_KEY",
        advice="Remove api_key if the server needs none.",
    ),
}
