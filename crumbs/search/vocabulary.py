"""What a question's words are worth, and which other words programmers use for the same thing."""

from __future__ import annotations

from crumbs.model.terms import terms, words

_LONGEST_FILLER = 200
_LETTERS = "abcdefghijklmnopqrstuvwxyz"

# Abbreviations and near-synonyms of everyday software work, one group between commas.
_GROUPS = """
    add append insert, application app, argument arg parameter param, attribute attr property, authentication auth,
    authentication login signin, authorization auth, begin start launch, biggest largest maximum max highest,
    smallest minimum min lowest, boolean bool, bug defect, call invoke, change modify alter, character char,
    check verify validate, column col, command cmd, concatenate concat join, configuration config settings,
    configure config, copy clone, create make generate, database db, delete remove drop, dependency dep,
    deploy release ship, deploy deployment, development dev, dictionary dict, directory dir folder,
    documentation doc, element item, environment env, error exception, execute exec run, fail failure crash,
    function func method, image img picture photo, index idx, information info, initialize init, integer int,
    iterate loop, javascript js, kubernetes k8s, length len size, library lib package, merge combine, message msg,
    number num, object obj, password passwd, postgres postgresql pg, production prod, regex regexp, repository repo,
    request req, response resp, search find, sort order, specification spec, string str, synchronize sync,
    temporary temp tmp, typescript ts, utility util, value val, variable var, whitespace space, average mean
"""

# These words shape a question, or keep a conversation going, without being its subject.
_LIGHT = """
    way ways best better good possible kind kinds type thing things something anything someone get got use using
    used make need want like know tell say said mention mentioned according certain specific particular given
    following many much one only actually really currently recently likely easily simple simply proper properly
    let lets help try work works ok okay yes yeah yep sure thanks thank continue proceed go ahead now next look
    looks sounds great fine nice right keep going hi hello hey still else up out
"""

# A question often names its language, which the memories of a project take for granted.
_LANGUAGES = "python javascript typescript java kotlin swift ruby php rust golang scala elixir c++ c#"

# Any other word is worth 1.
LIGHT_WORTH = 0.3
LANGUAGE_WORTH = 0.1
WORTH = dict.fromkeys(_LIGHT.split(), LIGHT_WORTH) | dict.fromkeys(_LANGUAGES.split(), LANGUAGE_WORTH)


def synonyms(term: str) -> list[str]:
    start = " " + term[: max(2, len(term) - 1)]  # Only the few groups that may hold it are stemmed.
    found = []
    for group in _GROUPS.split(","):
        if start not in group:
            continue
        group_terms = terms(group)
        if term in group_terms:
            found += [other for other in group_terms if other != term]
    return found


def misspelt_as(term: str) -> list[str]:
    """Returns the terms that are one typo away. The first letter is rarely wrong, and short words are too alike."""
    if not (5 <= len(term) <= 24 and term.isascii() and term.isalpha()):
        return []
    near = []
    for position in range(1, len(term) + 1):
        head = term[:position]
        tail = term[position:]
        near += [head + letter + tail for letter in _LETTERS]  # A letter was left out.
        if len(tail) > 1:
            near.append(head + tail[1] + tail[0] + tail[2:])  # Two letters were swapped.
        if tail and len(term) > 5:
            rest = tail[1:]
            near.append(head + rest)  # A letter was added.
            near += [head + letter + rest for letter in _LETTERS]  # A letter is wrong.
    return near


def is_filler(prompt: str) -> bool:
    """True for a short prompt that only keeps a conversation going, such as "ok, continue"."""
    return len(prompt) <= _LONGEST_FILLER and all(word.lower() in WORTH for word, _ in words(prompt))
