"""What a question's words are worth, and which other words programmers use for the same thing."""

from __future__ import annotations

from crumbs.model.terms import terms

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

# They shape a question, or keep a conversation going, without being its subject.
_LIGHT = """
    way ways best better good possible kind kinds type thing things something anything someone get got use using
    used make need want like know tell say said mention mentioned according certain specific particular given
    following many much one only actually really currently recently likely easily simple simply proper properly
    let lets help try work works ok okay yes yeah yep sure thanks thank continue proceed go ahead now next look
    looks sounds great fine nice right keep going hi hello hey still else up out
"""

# A question often names its language, which the memories of a project take for granted.
_LANGUAGES = "python javascript typescript java kotlin swift ruby php rust golang scala elixir c++ c#"

WORTH = dict.fromkeys(_LIGHT.split(), 0.3) | dict.fromkeys(_LANGUAGES.split(), 0.1)


def synonyms(term: str) -> list[str]:
    start = " " + term[: max(2, len(term) - 1)]  # Only the few groups that may hold it are stemmed.
    groups = (terms(group) for group in _GROUPS.split(",") if start in group)
    return [other for group in groups if term in group for other in group if other != term]


def misspelt_as(term: str) -> list[str]:
    """The terms one slip away. The first letter is rarely the wrong one, and short words are too alike."""
    if len(term) < 5 or len(term) > 24 or not (term.isascii() and term.isalpha()):
        return []
    cuts = [(term[:n], term[n:]) for n in range(1, len(term) + 1)]
    near = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
    near += [head + letter + tail for head, tail in cuts for letter in _LETTERS]
    if len(term) > 5:
        near += [head + letter + tail[1:] for head, tail in cuts if tail for letter in ("", *_LETTERS)]
    return near
