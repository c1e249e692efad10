"""Finds the parts of an instruction file that instruct nobody: comments, boilerplate, bare tags and stubs."""

from __future__ import annotations

import re

from crumbs.model.fences import outside_fences
from crumbs.model.frontmatter import trim

_BOILERPLATE = re.compile(
    r"This (?:file|document) (?:provides|gives|contains) (?:guidance|instructions|context) (?:to|for) .{1,100}? "
    r"when working (?:with|on|in) (?:(?:the )?code in )?this (?:repository|repo|codebase|project)\.[ \t]*"
)
_TAG = re.compile(r"<(?P<closing>/?)(?P<name>[A-Za-z][\w:-]*)(?: [^<>]*)?>")
_LINK = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)|\[\[[^\[\]]*\]\]|<?https?://\S+|[\w./-]+\.mdc?")
_INCLUDE = re.compile(r"@\S*[./]\S+")
_TABLE_RULE = re.compile(r"\|?[ :|-]*-[ :|-]*")
_PLACEHOLDERS = {"tbd", "todo", "n/a", "none yet", "coming soon", "no recent activity", "see below", "see above"}
_LEAD_IN_WORDS = {"below", "following", "follows"}
_DIRECTIVE_WORDS = {
    *("always", "never", "no", "not", "don't", "do", "must", "should", "only"),
    *("use", "avoid", "prefer", "keep", "run", "be", "ask", "write"),
}
_LONGEST_SCRAP = 400
_MOST_WORDS_IN_A_LABEL = 2
_MOST_WORDS_IN_A_LEAD_IN = 8
_MOST_CHARACTERS_IN_A_LABEL = 4  # In Chinese and Japanese, which put no spaces between words.
_LONGEST_MINOR_WORD = 3  # A title leaves words such as "and" in lower case.


def without_comments(text: str) -> str:
    """Removes the HTML comments that stand on lines of their own, outside code."""
    if "<!--" not in text:
        return text
    kept: list[str] = []
    comment: list[str] = []
    follows_comment = False
    for line, is_prose in outside_fences(text):
        if comment or (is_prose and line.lstrip().startswith("<!--")):
            comment.append(line)
            _, end, rest = line.partition("-->")
            if end:
                if rest.strip():
                    kept += comment
                follows_comment = not rest.strip()
                comment = []
            continue
        is_second_gap = follows_comment and not line.strip() and bool(kept) and not kept[-1].strip()
        if not is_second_gap:
            kept.append(line)
        follows_comment = False
    return trim("\n".join(kept + comment))  # A comment that never closes may hold real text.


def tidied(section: str) -> str:
    """Removes the sentence that `/init` writes, and a tag at either end whose partner is in another section."""
    if opening := _BOILERPLATE.match(section):
        section = trim(section[opening.end() :])
    first_line, _, rest = section.partition("\n")
    if _is_unpaired_tag(first_line, section):
        section = trim(rest)
    rest, _, last_line = section.rpartition("\n")
    if _is_unpaired_tag(last_line, section):
        section = trim(rest)
    return section


def is_scrap(text: str) -> bool:
    """True if no line of a short text says anything by itself."""
    if len(text) > _LONGEST_SCRAP:
        return False
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    is_empty_table = len(lines) == 2 and lines[0].startswith("|") and bool(_TABLE_RULE.fullmatch(lines[1]))
    return is_empty_table or all(_says_nothing(line) for line in lines)


def is_only_includes(text: str) -> bool:
    return text.startswith("@") and all(_INCLUDE.fullmatch(word[:_LONGEST_SCRAP]) for word in text.split())


def is_web_address(text: str) -> bool:
    """True if the text is one link to the web, and no more."""
    return "://" in text and len(text) <= _LONGEST_SCRAP and bool(_LINK.fullmatch(_bare(text)))


def is_stub(heading: str) -> bool:
    """True if a heading with nothing under it only names a topic. "Never push to main" is a whole rule."""
    words = heading.split()
    if heading.endswith((".", "!", "。")) or _DIRECTIVE_WORDS.intersection(heading.lower().split()):
        return False
    if not heading.isascii() and len(words) == 1:
        return len(heading) <= _MOST_CHARACTERS_IN_A_LABEL
    is_title_case = not any(word[0].islower() and len(word) > _LONGEST_MINOR_WORD for word in words)
    return len(words) <= _MOST_WORDS_IN_A_LABEL or is_title_case


def _says_nothing(line: str) -> bool:
    if line.startswith("#") and line.lstrip("#").startswith(" "):
        return is_stub(line.lstrip("# "))
    text = _bare(_TAG.sub("", line))
    words = text.lower().rstrip(":.").split()
    if not text or " ".join(words) in _PLACEHOLDERS:
        return True
    if text.endswith(":") and _DIRECTIVE_WORDS.isdisjoint(words):
        is_lead_in = len(words) <= _MOST_WORDS_IN_A_LEAD_IN and not _LEAD_IN_WORDS.isdisjoint(words)
        return len(words) <= _MOST_WORDS_IN_A_LABEL or is_lead_in
    return bool(_LINK.fullmatch(text)) or is_only_includes(text)


def _bare(line: str) -> str:
    """Removes list bullets, horizontal rules and emphasis from both ends."""
    return line.strip(" \t*_=+-")


def _is_unpaired_tag(line: str, section: str) -> bool:
    tag = _TAG.fullmatch(line.rstrip())
    if not tag or tag["name"].lower() == "img":
        return False
    partner = f"<{tag['name']}" if tag["closing"] else f"</{tag['name']}"
    return partner not in section
