"""Holds each command's options and operands to the parameters of the function that it runs.

The type checker cannot: a key is a string, and reaches the function through `**values`.
"""

import ast
import importlib
import inspect
import sys
from functools import cache

import pytest

from crumbs.cli.command import Command, Option
from crumbs.cli.table import MODULES, with_subcommands
from crumbs.memories.validation import validate_fields
from crumbs.model.fields import FIELDS

COMMANDS = {command.name: command for name in MODULES for command in with_subcommands(name)}
# These functions look their `**` arguments up in a table.
TABLES = {validate_fields: {field.argument for field in FIELDS.values() if field.noun}}


@cache
def module_tree(name):
    return ast.parse(inspect.getsource(sys.modules[name]))


def definition(function):
    """Returns the syntax tree of a function or a lambda."""
    for node in ast.walk(module_tree(function.__module__)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            if first == function.__code__.co_firstlineno:
                return node
    raise LookupError(function)


def resolve(expression, function):
    """Returns what a dotted name means inside a function, or None. Lazy imports count too."""
    if isinstance(expression, ast.Attribute):
        return getattr(resolve(expression.value, function), expression.attr, None)
    if not isinstance(expression, ast.Name):
        return None
    for node in ast.walk(definition(function)):
        if isinstance(node, ast.ImportFrom) and expression.id in [alias.name for alias in node.names]:
            __import__(node.module, fromlist=[expression.id])
            return getattr(importlib.import_module(node.module), expression.id)
    names = function.__globals__ | inspect.getclosurevars(function).nonlocals
    return names.get(expression.id)


def mentions(expression, names):
    return any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(expression))


def accepted_keys(function):
    """Returns the keywords that a function takes, itself or through the functions that it passes its `**` on to."""
    if function in TABLES:
        return TABLES[function]
    spec = inspect.getfullargspec(function)
    keys = {*spec.args, *spec.kwonlyargs}
    if not spec.varkw:
        return keys
    annotation = definition(function).args.kwarg.annotation
    if isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value) == "Unpack":
        typed_dict = resolve(annotation.slice, function)
        if typed_dict:  # From here on, the type checker follows the keys.
            return keys | set(typed_dict.__annotations__)
    return keys | keys_used_from(function, spec.varkw)


def keys_used_from(function, parameter):
    """Returns the keys that a function pops from a dict, and those of the functions that it hands the dict to."""
    nodes = list(ast.walk(definition(function)))
    names = {parameter}
    for node in nodes:
        is_copy = isinstance(node, ast.Assign) and isinstance(node.value, ast.Dict | ast.DictComp | ast.BinOp)
        if is_copy and mentions(node.value, names):
            names.add(ast.unparse(node.targets[0]))

    keys = set()
    for call in nodes:
        if not isinstance(call, ast.Call):
            continue
        if ast.unparse(call.func) == f"{parameter}.pop" and isinstance(call.args[0], ast.Constant):
            keys.add(call.args[0].value)
        callee = resolve(call.func, function)
        if not inspect.isfunction(callee):
            continue
        if any(keyword.arg is None and mentions(keyword.value, names) for keyword in call.keywords):
            keys |= accepted_keys(callee)
        for name, argument in zip(inspect.getfullargspec(callee).args, call.args, strict=False):
            if ast.unparse(argument) in names:
                keys |= keys_used_from(callee, name)
    return keys


def unknown_keys(command):
    return {argument.key for argument in command.arguments} - accepted_keys(command.run)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_argument_is_a_parameter_of_the_function_that_is_run(name):
    assert unknown_keys(COMMANDS[name]) == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_parameter_without_a_default_is_always_given(name):
    command = COMMANDS[name]
    always = [operand.key for operand in command.operands if not operand.optional]
    always += [option.key for option in command.options if option.required]
    inspect.signature(command.run).bind("the context", **dict.fromkeys(always))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_misspelt_key_is_noticed(name):
    command = COMMANDS[name]
    misspelt = Option("--status", "The status.", "STATUS", key="staus")
    changed = Command(name, "", command.run, command.show, [*command.arguments, misspelt], examples=[])
    assert "staus" in unknown_keys(changed)
