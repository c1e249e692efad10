"""Every argument that a tool declares is a parameter of the function that it runs."""

import inspect
import re

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.mcp.reports import REPORT
from crumbs.mcp.tasktool import TASK, TASK_READING
from crumbs.mcp.tool import Argument
from crumbs.mcp.tools import TOOLS
from crumbs.model.fields import FIELDS

# These choose their function by their first argument, so only calling them shows which parameters they reach.
WITH_ACTIONS = (TASK, TASK_READING, REPORT)
WITH_ONE_FUNCTION = [tool for tool in TOOLS if tool not in WITH_ACTIONS]
SETTABLE_FIELDS = {field.argument for field in FIELDS.values() if field.noun}
SAMPLES = {"string": "x", "array": ["x"], "integer": 1, "boolean": True}


def parameters_of(function):
    """The names that the function takes after the context. `**details` stands for a memory's fields."""
    names = set()
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            names |= SETTABLE_FIELDS
        else:
            names.add(parameter.name)
    return names


def unknown_to_function(tool):
    return {argument.parameter for argument in tool.arguments} - parameters_of(tool.run)


def is_taken(ctx, tool, action, argument):
    """True if the action hands the argument to its function. If that has no such parameter, a TypeError escapes."""
    samples = {other.name: SAMPLES[other.kind] for other in tool.arguments}
    given = {tool.arguments[0].name: action, argument.name: samples[argument.name]}
    while True:
        try:
            tool.run(ctx, **tool.parse(given))
        except CrumbsError as error:
            needed = re.search(r"needs the argument `(\w+)`", str(error))
            if not needed:
                return f"takes no `{argument.parameter}`" not in str(error)
            assert needed[1] not in given
            given[needed[1]] = samples[needed[1]]
        else:
            return True


def unknown_to_every_action(ctx, tool):
    chooser, *arguments = tool.arguments
    unknown = set()
    for argument in arguments:
        takers = [action for action in chooser.choices if is_taken(ctx, tool, action, argument)]
        if not takers:
            unknown.add(argument.parameter)
    return unknown


@pytest.mark.parametrize("tool", WITH_ONE_FUNCTION, ids=lambda tool: tool.name)
def test_each_argument_is_a_parameter(tool):
    assert unknown_to_function(tool) == set()
    required = {argument.parameter: None for argument in tool.arguments if argument.required}
    inspect.signature(tool.run).bind(None, **required)


@pytest.mark.parametrize("tool", WITH_ACTIONS, ids=lambda tool: tool.name)
def test_each_argument_is_a_parameter_of_the_actions_that_take_it(box, tool):
    assert unknown_to_every_action(box.ctx(door="mcp"), tool) == set()


@pytest.mark.parametrize("tool", WITH_ONE_FUNCTION, ids=lambda tool: tool.name)
def test_a_misspelt_argument_is_found(tool):
    misspelt = tool._replace(arguments=(*tool.arguments, Argument("tgas")))
    assert unknown_to_function(misspelt) == {"tgas"}


@pytest.mark.parametrize("tool", WITH_ACTIONS, ids=lambda tool: tool.name)
def test_a_misspelt_argument_of_an_action_is_found(box, tool):
    misspelt = tool._replace(arguments=(*tool.arguments, Argument("tgas")))
    assert unknown_to_every_action(box.ctx(door="mcp"), misspelt) == {"tgas"}
