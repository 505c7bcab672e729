"""Seeded logs of several kinds, as lists of lines."""

import random
import string
import uuid


class _Maker:
    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.pick, self.number = chance.choice, chance.randrange
        self.words = [self.word() for _ in range(400)]
        self.users = [self.word() for _ in range(2000)]
        self.signs = [chr(0x4E00 + chance.randrange(3000)) for _ in range(600)]
        fields = ["{n}", "{id}", "{user}", "{path}", "user={user}", "{n}ms", "{user} {user}", "'{user}'"]
        self.templates = [
            " ".join(chance.sample(chance.sample(self.words, 5) + chance.sample(fields, 2), 7))
            for _ in range(300)
        ]
        self.chinese = [f"用户{{name}}{self.hanzi(6)}，{self.hanzi(3)}{{n}}毫秒" for _ in range(80)]
        self.frames = [f"\tat com.{self.word()}.{self.word()}(A.java:{n})" for n in range(300)]

    def word(self):
        return "".join(self.random.choices(string.ascii_lowercase, k=self.number(4, 10)))

    def hanzi(self, length):
        return "".join(self.random.choices(self.signs, k=length))

    def skewed(self, among):
        return among[int(len(among) ** self.random.random()) - 1]

    def id(self):
        return uuid.UUID(int=self.random.getrandbits(128))

    def path(self):
        return "/" + "/".join(self.random.choices(self.words, k=self.number(1, 5)))

    def plain(self):
        return [f"INFO request {self.id()} served in {self.number(900)} ms status 200"]

    def access(self):
        who, status = self.skewed(self.users), self.pick([200, 200, 200, 304, 404])
        return [f'10.0.{self.number(255)}.7 - {who} "{self.pick(["GET", "PUT"])} {self.path()}" {status}']

    def varied(self):
        values = {"n": self.number(9999), "id": self.id(), "path": self.path()}
        message = self.skewed(self.templates).replace("{user}", self.skewed(self.users), 1)
        level = self.pick(["INFO"] * 6 + ["DEBUG", "WARN", "ERROR"])
        return [f"{level} [{self.pick(self.words[:8])}] {message.format(user=self.word(), **values)}"]

    def traces(self):
        if self.number(30):
            return self.varied()
        return [f"ERROR request failed for {self.word()}", *self.random.sample(self.frames, 12)]

    def in_chinese(self):
        name = self.pick(self.signs[:60]) + self.hanzi(self.number(1, 3))
        return ["信息 " + self.skewed(self.chinese).format(name=name, n=self.number(900))]

    def json(self):
        event = self.pick(self.words[:40])
        return [f'{{"event":"{event}","user":"{self.word()}","key":"{self.word()}","n":{self.number(99)}}}']


KINDS = ("plain", "access", "varied", "traces", "in_chinese", "json")


def stamp(second):
    return f"2026-03-01 {second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def log_lines(kind, count, seed=0):
    make, lines = getattr(_Maker(seed), kind), []
    while len(lines) < count:
        first, *rest = make()
        lines += [f"{stamp(len(lines))} {first}", *rest]
    return lines[:count]


def with_line(lines, text, share=0.6):
    """The log as a text, with one more line, which has a time like the others."""
    place = int(len(lines) * share)
    return "\n".join([*lines[:place], f"{stamp(place)} {text}", *lines[place:]]) + "\n"
