"""The local model's chat template: ChatML, with recalled excerpts moved in front of their question.

The bot puts excerpts last, which keeps a provider's cache valid. A model this small answers whatever
it read last, so it would answer an excerpt.
"""

import json

from bot.wording import prompts

EXCERPTS_HEADING = prompts.recalled("").splitlines()[0]

TEMPLATE = r"""
{%- set heading = HEADING -%}
{%- for message in messages -%}
  {%- set parts = (message.content or '').split('\n\n' + heading) -%}
  {{- '<|im_start|>' + message.role + '\n' -}}
  {%- if parts | length == 2 -%}
    {{- heading + parts[1] + '\n\n' + parts[0] -}}
  {%- else -%}
    {{- message.content or '' -}}
  {%- endif -%}
  {{- '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\n' -}}{%- endif -%}
""".replace("HEADING", json.dumps(EXCERPTS_HEADING))
