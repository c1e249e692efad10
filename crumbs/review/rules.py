"""What can be proposed without a model. Each rule takes one pass over the memories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from crumbs.base.text import shorten
from crumbs.model.memory import TITLE_LENGTH, Memory
from crumbs.model.terms import plain
from crumbs.review.comparing import sentences
from crumbs.review.merging import are_repeats, keeper_first, obstacle
from crumbs.review.steps import PlanStep

_OPENINGS = re.compile(
    r"(?P<rule>(?:always|never|do not|don['’]t|you must)(?= )(?! (?:know|think|mind|seen|been|sure)\b)|rule:)"
    r"|(?P<preference>(?:i|(?:the )?user) (?:prefers?|likes?|dislikes?)\b|prefer(?= )|preference:)"
    r"|(?P<decision>(?:we (?:have )?)?(?:decided|chose|settled on)\b|decision:)"
    r"|(?P<lesson>(?:lesson(?: learned)?|gotcha|root cause):)"
    r"|(?P<problem>(?:known issue|open problem|unsolved|problem):)"
    r"|(?P<goal>goal:|(?:our|the) goal is\b)"
    r"|(?P<reference>(?:see )?https?://\S+$)",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"(?:#+ )?((?:how to|to|steps (?:to|for)) \w.*?):?", re.IGNORECASE)
_NUMBERED = re.compile(r"(\d+)[.)] ")
_NOT_PLURALS = frozenset(("https", "windows", "news", "rails", "pandas", "requests", "teams", "sftps", "ftps"))
_FEWEST_STEPS = _ESTABLISHED = 3
_LARGEST_MERGE = _LONGEST_START = 20


def local_steps(memories: Sequence[Memory]) -> Iterator[PlanStep]:
    yield from _merges(memories)
    yield from filter(None, map(_how_to, memories))
    yield from filter(None, map(_retype, memories))
    yield from _retags(memories)


def _merges(memories: Sequence[Memory]) -> Iterator[PlanStep]:
    by_text: dict[tuple[str, ...], list[Memory]] = {}
    for memory in keeper_first(memories):
        by_text.setdefault(sentences(memory.body), []).append(memory)
    by_text.pop((), None)
    for twins in (twins for twins in by_text.values() if len(twins) > 1):
        while twins:
            group, tried = [twins[0]], twins[1:_LARGEST_MERGE]
            for twin in tried:
                group += [twin] * _may_merge([*group, twin])
            twins = [twin for twin in tried if twin not in group] + twins[_LARGEST_MERGE:]
            if len(group) > 1:
                yield PlanStep("merge", tuple(memory.file for memory in group), "They say the same.")
    for text, (longer, *_) in by_text.items():
        for shorter in (by_text.get(text[:end]) for end in range(1, min(len(text), _LONGEST_START))):
            if shorter and _may_merge(pair := keeper_first([shorter[0], longer])):
                yield PlanStep("merge", tuple(memory.file for memory in pair), "One repeats the other, and adds to it.")


def _may_merge(memories: Sequence[Memory]) -> bool:
    return are_repeats(memories) and not obstacle(memories)


def _how_to(memory: Memory) -> PlanStep | None:
    """A skill's body is not injected, so what the user wants always in view is left whole."""
    if memory.type in ("skill", "rule", "preference") or memory.pinned or "\n1" not in memory.body:
        return None
    lines = memory.body.split("\n")
    for start, line in enumerate(lines):
        if (lead_in := _LEAD_IN.fullmatch(line.strip())) and (end := _end_of_steps(lines, start + 1)):
            if start == 0 and end == len(lines):
                return PlanStep("retype", (memory.file,), "It is a list of steps.", type="skill")
            title = shorten(re.sub(r"(?i)^(?:steps )?to ", "How to ", lead_in[1]), TITLE_LENGTH)
            return PlanStep("split", (memory.file,), "It holds a list of steps.", title=title, lines=(start + 1, end))
    return None


def _end_of_steps(lines: Sequence[str], start: int) -> int:
    """The number of the last line of the list that starts there; 0 when there is none."""
    steps, end, is_fenced = 0, 0, False
    for number, line in enumerate(lines[start:], start + 1):
        is_fence, match = line.lstrip().startswith("```"), _NUMBERED.match(line)
        if match and not is_fenced:
            steps += 1
        elif not line.strip():
            continue
        # A line directly below a step continues it, as in Markdown.
        elif not (steps and (is_fence or is_fenced or line[0] in " \t" or (end == number - 1 and line[0] != "#"))):
            break
        end, is_fenced = number, is_fenced != is_fence
    return end if steps >= _FEWEST_STEPS else 0


def _retype(memory: Memory) -> PlanStep | None:
    """Only a fact, since that is the type of a memory for which nobody chose one."""
    match = _OPENINGS.match(memory.body) if memory.type == "fact" else None
    if not match or not match.lastgroup:
        return None
    return PlanStep("retype", (memory.file,), f'It starts with "{shorten(match[0], 40)}".', type=match.lastgroup)


def _retags(memories: Sequence[Memory]) -> Iterator[PlanStep]:
    uses = Counter(tag for memory in memories for tag in memory.tags)
    usual: dict[str, str] = {}
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag != tag.lower(), tag)):
        usual.setdefault(_tag_key(tag), tag)
    established = {tag.lower(): tag for tag in usual.values() if uses[tag] >= _ESTABLISHED}
    misspelt: dict[str, list[str]] = {}
    untagged: dict[str, list[str]] = {}
    for memory in memories:
        for tag in (tag for tag in memory.tags if usual[_tag_key(tag)] != tag):
            misspelt.setdefault(tag, []).append(memory.file)
        for word in () if memory.tags else sorted(established.keys() & plain(memory.title).split()):
            untagged.setdefault(established[word], []).append(memory.file)
    for tag, files in sorted(misspelt.items()):
        better = usual[_tag_key(tag)]
        yield PlanStep("retag", tuple(files), f'"{tag}" is spelled "{better}" elsewhere.', add=(better,), remove=(tag,))
    for tag, files in sorted(untagged.items()):
        yield PlanStep("retag", tuple(files), "The title names a tag that is in use.", add=(tag,))


def _tag_key(tag: str) -> str:
    key = tag.casefold().lstrip("#").replace("_", "-").replace(" ", "-")
    is_plural = len(key) > 3 and key.endswith("s") and not key.endswith("ss") and key not in _NOT_PLURALS
    return key[:-1] if is_plural else key
