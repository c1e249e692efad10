"""The names that programs may rely on, each as one line. A later version's set must contain an earlier one's."""

import importlib
import pkgutil
import re

from crumbs.base.settings import SETTINGS
from crumbs.cli.command import COMMON_OPTIONS
from crumbs.cli.table import MODULES, with_subcommands
from crumbs.hooks import dialects
from crumbs.mcp.tools import TOOLS
from crumbs.web.routes import ROUTES


def offered():
    lines = set()
    for command in (command for name in MODULES for command in with_subcommands(name)):
        lines |= {f"cli {command.name}", *(f"cli {command.name} ${n + 1}" for n in range(len(command.operands)))}
        lines |= _flags(command.name, command.options)
    lines |= _flags("*", COMMON_OPTIONS)
    for tool in TOOLS:
        for one in tool.arguments:
            lines |= {
                f"mcp {tool.name} {one.name}:{one.kind}",
                *(f"mcp {tool.name} {one.name}={c}" for c in one.choices),
            }
    for route in ROUTES:
        name = f"http {route.method} {route.path}"
        lines |= {name, *(f"{name} {argument}:{kind.__name__}" for argument, kind in route.arguments.items())}
    for module in pkgutil.iter_modules(dialects.__path__):
        events = importlib.import_module(f"{dialects.__name__}.{module.name}").DIALECT.events
        lines |= {f"hook {module.name} {event}" for event in events}
    for key, setting in SETTINGS.items():
        lines |= {f"setting {key}:{type(setting.default).__name__}", *(f"setting {key}={c}" for c in setting.choices)}
    return lines


def required():
    """What each command, tool and route cannot do without."""
    lines = set()
    for command in (command for name in MODULES for command in with_subcommands(name)):
        lines |= {f"cli {command.name} ${n + 1}" for n, one in enumerate(command.operands) if not one.optional}
        lines |= {f"cli {command.name} {one.flag} VALUE" for one in command.options if one.required}
    lines |= {f"mcp {tool.name} {one.name}:{one.kind}" for tool in TOOLS for one in tool.arguments if one.required}
    for route in ROUTES:
        lines |= {
            f"http {route.method} {route.path} {name}:{route.arguments[name].__name__}" for name in route.required
        }
    return lines


def owner(line):
    """The command, tool or route that a line is about."""
    return re.sub(r" (--|\$|\w+[:=]).*", "", line)


def _flags(command, options):
    lines = {f"cli {command} {one.flag}{' VALUE' * bool(one.value)}" for one in options}
    return lines | {f"cli {command} {one.flag}={value}" for one in options for value in one.offered}
