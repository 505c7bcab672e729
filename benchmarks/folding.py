"""Whether one odd line among 30,000 reaches the model: `python -m benchmarks.folding`."""

import time

from adapters.llm.tokenizer import Tokenizer
from bot.logs.folding import folded
from tests.support.logs import KINDS, log_lines, with_line

LINES, TOKENS = 30_000, 3_000
ODD = ("INFO the kettle is singing", "信息 机房里的猫睡着了", "Killed")


def main() -> None:
    counter = Tokenizer("estimate")
    for kind in KINDS:
        found, seconds = 0, []
        for seed, odd in enumerate(ODD, 1):
            text = with_line(log_lines(kind, LINES, seed), odd, share=seed / (len(ODD) + 1))
            start = time.process_time()
            found += odd in folded(counter, text, TOKENS)
            seconds.append(time.process_time() - start)
        print(f"{kind}: {found} of {len(ODD)} shown, in at most {max(seconds):.1f} s of CPU")


if __name__ == "__main__":
    main()
