"""Hot modules declare their types for the type checker alone. These tests hold them to what the code does."""

import ast
from pathlib import Path

import pytest

from crumbs.base import settings
from crumbs.model import claim, event


def declaration(module, name):
    for node in ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ClassDef) and node.name == name:
            return node
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return node.value
    raise LookupError(name)


@pytest.mark.parametrize(
    ("name", "kind"), [("FlagKey", bool), ("NumberKey", int), ("TextKey", str), ("ListKey", tuple)]
)
def test_each_setting_is_listed_under_its_type(name, kind):
    listed = ast.literal_eval(declaration(settings, name).slice)
    assert set(listed) == {key for key, setting in settings.SETTINGS.items() if type(setting.default) is kind}


@pytest.mark.parametrize(("module", "name"), [(event, "Event"), (claim, "Claim")])
def test_a_class_has_a_default_for_each_declared_field_and_no_other(module, name):
    declared = {node.target.id for node in declaration(module, name + "Fields").body if isinstance(node, ast.AnnAssign)}
    attributes = vars(getattr(module, name))
    defaults = {key for key, value in attributes.items() if not (callable(value) or isinstance(value, property))}
    assert declared == {key for key in defaults if not key.startswith("_")}
