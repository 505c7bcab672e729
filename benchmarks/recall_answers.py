"""A real model's answers to LoCoMo's questions, with recall on and off.

    python -m benchmarks.recall_answers LOCOMO.json --base-url http://127.0.0.1:8080/v1 --model NAME

Any OpenAI-compatible endpoint serves; its key, if it needs one, is read from MODEL_API_KEY. All of each
conversation counts as compacted and there is no summary, so "off" is what the model can guess. An answer is
right if it has more than half of the terms of the labelled one that the question does not give away.
"""

import argparse
import asyncio
import os
import random
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import mean

from adapters.llm.client import ModelClient
from benchmarks.recall_data import labelled, read_samples
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.domain.llm import ChatMessage, Request
from bot.domain.settings import Model
from bot.recall import Recall
from bot.recall.quoting import quote
from bot.recall.terms import whole_terms
from bot.wording import prompts
from storage.search import SqlArchive

SYSTEM = "Answer the question about the conversation in a few words."


def scores(answer, asked):
    """Whether the answer is right, and its F1 over terms."""
    given = whole_terms(asked.text)
    wanted = whole_terms(asked.answer) - given or whole_terms(asked.answer)
    said = whole_terms(answer) - (given - wanted)
    shared = len(wanted & said)
    return shared > len(wanted) / 2, 2 * shared / (len(wanted) + len(said))


async def recalled(options):
    """A seeded sample of the questions, each with the text that recall quotes for it."""
    counter, every = loaded_counter(options.tokenizer), []
    async with new_database(options.database) as database:
        recall = Recall(SqlArchive(database), counter)
        for number, sample in enumerate(read_samples(options.data)):
            entries, questions = labelled(sample, counter)
            thread = await append(database, str(number), entries)
            every += [(thread, asked) for asked in questions if whole_terms(asked.answer)]
        random.Random(1).shuffle(every)
        return [
            (asked, quote(await recall.recall(thread, asked.text, thread.last_seq, options.tokens)))
            for thread, asked in every[: options.questions]
        ]


async def main(options):
    model = Model(
        id=options.model,
        base_url=options.base_url,
        api_key=os.environ.get("MODEL_API_KEY"),
        context_window=1024 + 2 * (options.tokens + options.output_tokens),
        max_output_tokens=options.output_tokens,
    )
    if not (cases := await recalled(options)):
        raise SystemExit(f"{options.data} has no question with an answer and evidence")
    results = {"off": [], "on": [], "on, if all the evidence was quoted": []}
    async with AsyncExitStack() as stack:
        client = ModelClient()
        stack.push_async_callback(client.close)
        for number, (asked, quoted) in enumerate(cases, 1):
            print(f"{number}. {asked.text}\n   labelled: {asked.answer}")
            # As in the product, the excerpts follow the question.
            for setting, text in ("off", asked.text), ("on", f"{asked.text}\n\n{prompts.recalled(quoted)}"):
                messages = ChatMessage("system", SYSTEM), ChatMessage("user", text)
                answer = (await client.complete(Request(model, messages), lambda _: None)).text
                results[setting].append(scored := scores(answer, asked))
                print(f"   {setting}, {'right' if scored[0] else 'wrong'}: {answer!r}", flush=True)
            if all(turn.text.strip() in quoted for turn in asked.evidence.values()):
                results["on, if all the evidence was quoted"].append(scored)
    for setting, scored in results.items():
        if scored:
            right, f1 = zip(*scored, strict=True)
            print(f"Recall {setting}: {sum(right)} of {len(right)} right, F1 {mean(f1):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="LoCoMo's JSON file, or a part of it")
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--questions", type=int, default=40)
    parser.add_argument("--tokens", type=int, default=TOKENS, help="recall's budget")
    parser.add_argument("--output-tokens", type=int, default=32, help="a model that reasons needs far more")
    add_options(parser)
    asyncio.run(main(parser.parse_args()))
