"""The backend `none`: explicit standing instructions in the user's own English words. In doubt it says nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from crumbs.distill.candidate import Candidate, holds_secret
from crumbs.distill.passages import USER, Passage
from crumbs.distill.pasted import own_lines

_CONFIDENCE = 0.9
_LONGEST_SENTENCE = 400
_LONG_PROMPT = 2000  # Beyond this it is a brief or a document, whose "always" and "never" are about its own task.

# An instruction goes on with a bare verb. A list is what tells "always rebase" from "always crashes" or "always slow".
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
_ORDER = rf"{_ADVERB}(?:(?:{_EVER}|do not|don't|dont|let's|lets) {_ADVERB})?{_VERB}"
_PROJECT = r"(?:in|for|on) (?:this|our|my) (?:repo|repository|project|codebase|code base|team)"
_ASKING = (
    r"(?:(?:you|we) (?:should|must|need to|have to|are to)|(?:make|be) sure (?:to|(?:that )?(?:you|we))|remember to"
    r"|i(?: want| need|'d like| would like) you to|let's)"
)
_CONDITION = rf"(?:{_PROJECT},? |(?:when|whenever|before|after|if|for|in|on|while) [^,:\"]{{3,80}}, )"
_HENCEFORTH = r"(?:from now on|going forward|from here on(?: out)?|from this point (?:on|forward)|henceforth)"
_LEAD_IN = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|also|and|but|so|btw|by the way|please|pls|no|nope|yes|yeah|oh|great|good|thanks|actually"
    r"|again|one more thing)(?:[,:!]| [-–—])? +|(?:note|important|(?:new )?rule|reminder|ps): +)*"
)
_PLAIN = re.compile(
    rf"(?i){_CONDITION}?(?:please )?(?:{_ASKING} )?{_EVER} {_ADVERB}{_VERB}"
    rf"|{_PROJECT},? we {_EVER} {_VERB}|we {_EVER} {_VERB}.* {_PROJECT}\W*$"
)
_EMPHATIC = re.compile(
    rf"(?i)(?:{_HENCEFORTH}|in (?:the )?future)[,:]? {_CONDITION}?(?:{_ASKING} )?{_ORDER}"
    rf"|{_HENCEFORTH}[,:]? (?:(?:we|you)(?:'ll| will)? {_ORDER}|i (?:want|prefer)|no more|when(?:ever)? i (?:say|ask)"
    rf"|(?:all|every|each|no|new|any) .*\b(?:must|should|needs?|go(?:es)?|gets?|uses?)\b)"
    rf"|(?:{_ASKING} |we(?:'ll| will)? )?{_ORDER}[^:\"]*(?<! be)(?<! is) {_HENCEFORTH}\W*$"
)
# Too loose to propose a rule by, and enough to keep a model's "fact" from acting as one.
_DIRECTIVE = re.compile(
    r"(?i)\b(?:agents?|assistants?|ai|you|claude|codex|gemini) (?:must|should|shall|needs? to|ha(?:ve|s) to|always"
    rf"|never|(?:is|are) (?:to|required|expected))\b|^{_ORDER}.*\b(?:each|every)\b"
)
_REMEMBER = re.compile(r"(?i)(?:(?:always |i want you to )?remember(?: that|(?: this)?:)|for future reference[,:]) +")
# After "remember that": a statement of how things are, and not "that bug we had".
_STATEMENT = re.compile(
    r"(?i)(?:(?:i|we|you) (?:always |never |only |don't |do not )?(?:prefer|like|use|want|deploy|run|support|work|keep)"
    r"|(?:(?!(?:i|we|you|where|when|that|which|from)\b)\S+ ){1,6}?"
    r"(?:is|are|isn't|aren't|has|have|must|should|can't|cannot"
    r"|(?:use|run|need|live|require|take|go|goe|do|doe|expire|listen|mean|own|expect|depend|come|happen|deploy)s?))\b"
)
_PASSING = re.compile(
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
_OPENING_WORDS = re.compile(r"(?:always|never|from|going|in|the|we|you|our|my|i|when|before|after|do|don't|use|all) ")


def standing_instructions(passage: Passage) -> Iterator[Candidate]:
    """One that the user's very next sentence takes back is left out."""
    said = [
        (sentence, len(message.text) > _LONG_PROMPT)
        for message in passage.messages
        if message.speaker == USER
        for sentence in _sentences(own_lines(message.text))
    ]
    for (sentence, is_brief), (following, _) in pairwise([*said, ("", False)]):
        if not _TAKEN_BACK.match(following) and (found := _candidate(sentence, is_brief=is_brief)):
            yield found


def is_instruction(text: str) -> bool:
    """Whether some sentence tells the agent what to do from now on."""
    plain = (_without_lead_in(_straight(sentence)) for sentence in _sentences(text.split("\n")))
    return any(_PLAIN.match(sentence) or _EMPHATIC.match(sentence) or _DIRECTIVE.search(sentence) for sentence in plain)


def _candidate(sentence: str, *, is_brief: bool) -> Candidate | None:
    if len(sentence) > _LONGEST_SENTENCE or sentence.rstrip("!.)\"' ").endswith(("?", ":")) or holds_secret(sentence):
        return None
    text = _without_lead_in(sentence)
    if asked := _REMEMBER.match(text):
        text = text[asked.end() :]
    plain = _straight(text)
    if _PASSING.search(plain):
        return None
    if _EMPHATIC.match(plain) or (_PLAIN.match(plain) and (asked or not is_brief)):
        type = "rule"
    elif asked and _STATEMENT.match(plain):
        type = "preference" if re.match(r"(?i)i (?:\S+ )?(?:prefer|like|want)", plain) else "fact"
    else:
        return None
    text = text[0].upper() + text[1:] if _OPENING_WORDS.match(text) else text
    return Candidate(type, text, sentence, USER, _CONFIDENCE, must_wait=True)


def _sentences(lines: list[str]) -> Iterator[str]:
    """A wrapped line is joined to the next, since half a sentence can mean its opposite."""
    text = re.sub(r"(?m)^ *(?:[-*•]|\d+[.)]) +", "\n", "\n".join(line.rstrip() for line in lines))
    text = re.sub(r"(?<=[^\n.!?:])\n *(?=[a-z`(])(?!always |never |from now on|remember )", " ", text)
    for line in text.split("\n"):
        start = 0
        for end in re.finditer(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![ .!?])[.!?]++\** +|$", line):
            sentence = line[start : end.end()].strip()
            is_inside_quotes = (sentence.count('"') + sentence.count("“") + sentence.count("”")) % 2
            if not (is_inside_quotes or sentence.count("`") % 2) or not end[0]:
                start = end.end()
                if sentence:
                    yield re.sub(r"(?<![\w/])\*\*(\w[^*]*)\*\*(?![\w/])", r"\1", sentence)


def _without_lead_in(sentence: str) -> str:
    return _LEAD_IN.sub("", sentence, count=1)


def _straight(text: str) -> str:
    return text.replace("’", "'")
