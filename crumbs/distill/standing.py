"""The backend `none`, which finds standing instructions in the user's own English words. In doubt it finds none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from crumbs.distill.candidate import Candidate, holds_secret
from crumbs.distill.passages import USER, Passage
from crumbs.model.pasted import own_lines
from crumbs.model.types import MemoryType

_CONFIDENCE = 0.9
_LONGEST_SENTENCE = 400
LONG_PROMPT = 2000  # A longer one is a brief or a document, whose "always" and "never" are about its own task.

# An instruction has a bare verb. This list tells "always rebase" from "always crashes" or "always slow".
_VERBS = """
    add address allow amend annotate answer append apply approve ask assume avoid back base be branch build bump bundle
    bypass cache call capitalise capitalize catch change check checkout choose cite clean clear close comment commit
    compile configure confirm consult convert copy create declare default define delete deploy describe disable discard
    do document double-check downgrade drop edit enable end ensure escape execute explain export expose fetch finish
    fix follow force force-push format generate give guess handle hard-code hardcode ignore implement import include
    indent inject insert install introduce invent keep label leave let link lint list load lock log look maintain make
    mark mention merge migrate mock modify move mutate name notify omit open overwrite paste pass patch pick pin place
    post prefer prefix preserve print propose provide publish pull push put quote raise read rebase rebuild refactor
    refer regenerate release rely remove rename reorder replace reply report request require reset respond restart
    return reuse revert review rewrite run sanitise sanitize save search send set share ship show sign skip sort speak
    specify spell split squash stage start stick stop store submit suggest summarise summarize suppress swallow switch
    sync tag talk target tell test throw touch translate treat trust turn type update upgrade upload use validate
    verify wait warn work wrap write
"""
_VERB = rf"(?:(?:re-?|auto-?)?(?:{'|'.join(_VERBS.split())})|forget to|git|npm|sudo)(?![\w-])"
_EVER = r"(?:always|never(?:,? ever)?|(?:do not|don't|dont) ever)"
_ADVERB = r"(?:(?:\w+ly|just|first|also|please|only),? )?"
_COMMAND = rf"{_ADVERB}(?:(?:{_EVER}|do not|don't|dont|let's|lets) {_ADVERB})?{_VERB}"
_PROJECT = r"(?:in|for|on) (?:this|our|my) (?:repo|repository|project|codebase|code base|team)"
_ASKING = (
    r"(?:(?:you|we) (?:should|must|need to|have to|are to)|(?:make|be) sure (?:to|(?:that )?(?:you|we))|remember to"
    r"|i(?: want| need|'d like| would like) you to|let's)"
)
_CONDITION = rf"(?:{_PROJECT},? |(?:when|whenever|before|after|if|for|in|on|while) [^,:\"]{{3,80}}, )"
_HENCEFORTH = r"(?:from now on|going forward|from here on(?: out)?|from this point (?:on|forward)|henceforth)"
# Matches the words before a sentence gets to its point, such as "OK, also".
_LEAD_IN = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|also|and|but|so|btw|by the way|please|pls|no|nope|yes|yeah|oh|great|good|thanks|actually"
    r"|again|one more thing)(?:[,:!]| [-–—])? +|(?:note|important|(?:new )?rule|reminder|ps): +)*"
)
# Matches "Always run the linter" and "In this repo we never rebase".
_ALWAYS_OR_NEVER = re.compile(
    rf"(?i){_CONDITION}?(?:please )?(?:{_ASKING} )?{_EVER} {_ADVERB}{_VERB}"
    rf"|{_PROJECT},? we {_EVER} {_VERB}|we {_EVER} {_VERB}.* {_PROJECT}\W*$"
)
# Matches "From now on, use uv" and "Use uv going forward".
_FROM_NOW_ON = re.compile(
    rf"(?i)(?:{_HENCEFORTH}|in (?:the )?future)[,:]? {_CONDITION}?(?:{_ASKING} )?{_COMMAND}"
    rf"|{_HENCEFORTH}[,:]? (?:(?:we|you)(?:'ll| will)? {_COMMAND}|i (?:want|prefer)|no more|when(?:ever)? i (?:say|ask)"
    rf"|(?:all|every|each|no|new|any) .*\b(?:must|should|needs?|go(?:es)?|gets?|uses?)\b)"
    rf"|(?:{_ASKING} |we(?:'ll| will)? )?{_COMMAND}[^:\"]*(?<! be)(?<! is) {_HENCEFORTH}\W*$"
)
# This is too loose to propose a rule by. It only keeps a model's "fact" from acting as a rule.
_DIRECTIVE = re.compile(
    r"(?i)\b(?:agents?|assistants?|ai|you|claude|codex|gemini) (?:must|should|shall|needs? to|ha(?:ve|s) to|always"
    rf"|never|(?:is|are) (?:to|required|expected))\b|^{_COMMAND}.*\b(?:each|every)\b"
)
_REMEMBER = re.compile(r"(?i)(?:(?:always |i want you to )?remember(?: that|(?: this)?:)|for future reference[,:]) +")
# After "remember that", this matches a statement of how things are, but not "bug we had".
_STATEMENT = re.compile(
    r"(?i)(?:(?:i|we|you) (?:always |never |only |don't |do not )?(?:prefer|like|use|want|deploy|run|support|work|keep)"
    r"|(?:(?!(?:i|we|you|where|when|that|which|from)\b)\S+ ){1,6}?"
    r"(?:is|are|isn't|aren't|has|have|must|should|can't|cannot"
    r"|(?:use|run|need|live|require|take|go|goe|do|doe|expire|listen|mean|own|expect|depend|come|happen|deploy)s?))\b"
)
# Matches what is meant for now only, is a figure of speech, or makes no sense alone, such as "never do that again".
_NOT_LASTING = re.compile(
    r"(?i)\b(?:for now|right now|this time|this once|today|tonight|tomorrow|yesterday|just kidding|lol|haha"
    r"|(?:for|in|during) (?:the rest of )?(?:this|the current) (?:task|pr|session|conversation|chat|ticket|change"
    r"|commit|function|method|test|script|case|one)|run into|look back|give up|(?:used to|would|always) says?"
    r"|(?:is|are) (?:still |currently )?(?:failing|broken|down|red)(?=\W*$))\b"
    r"|\b(?:before|yet|though|tho)\W*$|\b(?:do|use|say|touch|change) (?:that|this|it|so)(?: way)?(?: again)?\W*$"
)
_TAKEN_BACK = re.compile(
    r"(?i)(?:(?:actually|no|wait|oh|sorry|lol|haha)\W+)*"
    r"(?:(?:just )?(?:kidding|joking)|jk|(?:scratch|forget|ignore|disregard) that|never ?mind)\s*(?:[.,!;:–—-]|$)"
)
_LIKING = re.compile(r"(?i)i (?:\S+ )?(?:prefer|like|want)")
# Only these first words are given a capital, since any other may be the name of a command.
_OPENING_WORDS = re.compile(r"(?:always|never|from|going|in|the|we|you|our|my|i|when|before|after|do|don't|use|all) ")

_BULLET = re.compile(r"(?m)^ *(?:[-*•]|\d+[.)]) +")
_LINE_WRAP = re.compile(r"(?<=[^\n.!?:])\n *(?=[a-z`(])(?!always |never |from now on|remember )")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![ .!?])[.!?]++\** +")
_BOLD = re.compile(r"(?<![\w/])\*\*(\w[^*]*)\*\*(?![\w/])")


class _Sentence(NamedTuple):
    text: str
    is_in_long_prompt: bool


def standing_instructions(passage: Passage) -> Iterator[Candidate]:
    """Yields the user's standing instructions, except one that their very next sentence takes back."""
    said = []
    for message in passage.messages:
        if message.speaker == USER:
            is_long = len(message.text) > LONG_PROMPT
            said += [_Sentence(text, is_long) for text in own_sentences(message.text)]
    for sentence, following in zip_longest(said, said[1:]):
        if following and takes_back(following.text):
            continue
        if candidate := _candidate(sentence):
            yield candidate


def own_sentences(prompt: str) -> Iterator[str]:
    """Yields the sentences that the user wrote, and did not paste."""
    return sentences(own_lines(prompt))


def takes_back(sentence: str) -> bool:
    """True if it takes back the sentence before it."""
    return bool(_TAKEN_BACK.match(sentence))


def is_for_now(sentence: str) -> bool:
    return bool(_NOT_LASTING.search(sentence))


def is_instruction(text: str) -> bool:
    """True if some sentence tells the agent what to do from now on."""
    for sentence in sentences(text.split("\n")):
        plain = without_lead_in(_with_straight_apostrophes(sentence))
        if _ALWAYS_OR_NEVER.match(plain) or _FROM_NOW_ON.match(plain) or _DIRECTIVE.search(plain):
            return True
    return False


def _candidate(sentence: _Sentence) -> Candidate | None:
    quote = sentence.text
    is_question_or_heading = quote.rstrip("!.)\"' ").endswith(("?", ":"))
    if len(quote) > _LONGEST_SENTENCE or is_question_or_heading or holds_secret(quote):
        return None
    text = without_lead_in(quote)
    request = _REMEMBER.match(text)
    if request:
        text = text[request.end() :]
    type = _type_of(text, asks_to_remember=bool(request), is_in_long_prompt=sentence.is_in_long_prompt)
    if not type:
        return None
    if _OPENING_WORDS.match(text):
        text = text[0].upper() + text[1:]
    return Candidate(type, text, quote, USER, _CONFIDENCE, must_wait=True)


def _type_of(text: str, *, asks_to_remember: bool, is_in_long_prompt: bool) -> MemoryType | None:
    """Returns the type of memory that a sentence states, or None if it states nothing lasting."""
    plain = _with_straight_apostrophes(text)
    if is_for_now(plain):
        return None
    if _FROM_NOW_ON.match(plain):
        return "rule"
    if _ALWAYS_OR_NEVER.match(plain) and (asks_to_remember or not is_in_long_prompt):
        return "rule"
    if asks_to_remember and _STATEMENT.match(plain):
        return "preference" if _LIKING.match(plain) else "fact"
    return None


def sentences(lines: list[str]) -> Iterator[str]:
    """Yields each sentence. A wrapped line is joined to the next, since half a sentence can mean its opposite."""
    text = "\n".join(line.rstrip() for line in lines)
    text = _BULLET.sub("\n", text)
    text = _LINE_WRAP.sub(" ", text)
    for line in text.split("\n"):
        for sentence in _split_line(line):
            if sentence:
                yield _BOLD.sub(r"\1", sentence)


def _split_line(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(line):
        sentence = line[start : end.end()]
        if not _ends_inside_quotes(sentence):
            yield sentence.strip()
            start = end.end()
    yield line[start:].strip()


def _ends_inside_quotes(text: str) -> bool:
    quote_marks = text.count('"') + text.count("“") + text.count("”")
    return quote_marks % 2 == 1 or text.count("`") % 2 == 1


def without_lead_in(sentence: str) -> str:
    return _LEAD_IN.sub("", sentence, count=1)


def _with_straight_apostrophes(text: str) -> str:
    return text.replace("’", "'")
