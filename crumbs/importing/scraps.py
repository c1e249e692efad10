"""The parts of an instruction file that instruct nobody: comments, boilerplate, bare tags and stubs."""

from __future__ import annotations

import re

from crumbs.model.fences import outside_fences
from crumbs.model.frontmatter import trim

_BOILERPLATE = re.compile(
    r"This (?:file|document) (?:provides|gives|contains) (?:guidance|instructions|context) (?:to|for) .{1,100}? "
    r"when working (?:with|on|in) (?:(?:the )?code in )?this (?:repository|repo|codebase|project)\.[ \t]*"
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*)(?: [^<>]*)?>")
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


def without_comments(text: str) -> str:
    """Without the HTML comments that stand on lines of their own, outside code."""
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
    """Without the sentence that `/init` writes, nor a tag at either end whose partner is in another section."""
    if opening := _BOILERPLATE.match(section):
        section = trim(section[opening.end() :])
    if _is_unpaired_tag(section.partition("\n")[0], section):
        section = trim(section.partition("\n")[2])
    if _is_unpaired_tag(section.rpartition("\n")[2], section):
        section = trim(section.rpartition("\n")[0])
    return section


def is_scrap(text: str) -> bool:
    """Whether no line of a short text says anything by itself."""
    if len(text) > _LONGEST_SCRAP:
        return False
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    is_empty_table = len(lines) == 2 and lines[0].startswith("|") and bool(_TABLE_RULE.fullmatch(lines[1]))
    return is_empty_table or all(_says_nothing(line) for line in lines)


def is_only_includes(text: str) -> bool:
    return text.startswith("@") and all(_INCLUDE.fullmatch(word[:_LONGEST_SCRAP]) for word in text.split())


def is_web_address(text: str) -> bool:
    """Whether the text is one link to the web, and no more."""
    return "://" in text and len(text) <= _LONGEST_SCRAP and bool(_LINK.fullmatch(_bare(text)))


def is_stub(heading: str) -> bool:
    """Whether a heading with nothing under it only names a topic. "Never push to main" is a whole rule."""
    words = heading.split()
    if heading.endswith((".", "!", "。")) or _DIRECTIVE_WORDS.intersection(heading.lower().split()):
        return False
    if not heading.isascii() and len(words) == 1:
        return len(heading) <= 4  # Chinese and Japanese put no spaces between words.
    return len(words) <= 2 or not any(word[0].islower() and len(word) > 3 for word in words)


def _says_nothing(line: str) -> bool:
    if line.startswith("#") and line.lstrip("#").startswith(" "):
        return is_stub(line.lstrip("# "))
    text = _bare(_TAG.sub("", line))
    words = text.lower().rstrip(":.").split()
    if not text or " ".join(words) in _PLACEHOLDERS:
        return True
    if text.endswith(":") and _DIRECTIVE_WORDS.isdisjoint(words):
        return len(words) <= 2 or (len(words) <= 8 and not _LEAD_IN_WORDS.isdisjoint(words))
    return bool(_LINK.fullmatch(text)) or is_only_includes(text)


def _bare(line: str) -> str:
    """Without list marks, rules and emphasis."""
    return line.strip(" \t*_=+-")


def _is_unpaired_tag(line: str, section: str) -> bool:
    tag = _TAG.fullmatch(line.rstrip())
    if not tag or tag[2].lower() == "img":
        return False
    partner = f"<{tag[2]}" if tag[1] else f"</{tag[2]}"
    return partner not in section
