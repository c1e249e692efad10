"""An agent's own program as a model, on the user's own sign-in, with its tools, hooks and servers off."""

from __future__ import annotations

import os
import shutil
import tomllib
from typing import Any

from crumbs.base import fastjson, files, processes
from crumbs.base.context import NESTED_VARIABLE, Context
from crumbs.base.hosts import codex_config_folder
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode, one_line, shorten
from crumbs.llm.errors import BackendError
from crumbs.llm.question import Question, object_in

# These programs attach the file that `@path` names, which would reach the model unredacted.
_AT, _INERT_AT = "@", "\uff20"


class Program:
    name = ""

    def check(self, ctx: Context) -> None:
        self._path(ctx)

    def ask(self, ctx: Context, question: Question[Any], timeout: float) -> str:
        folder = ctx.state("backend", self.name)  # Always the same, as a program may list each folder it has run in.
        files.make_folder(folder)
        env = {**ctx.env, NESTED_VARIABLE: "1", "PWD": folder} | self.prepare(folder)
        model = ctx.settings[f"backend.{self.name}_model"]
        command = [self._path(ctx), *self.arguments(ctx, ["--model", model] if model else [])]
        prompt = f"{question.instructions}\n\n{question.material}".replace(_AT, _INERT_AT)
        try:
            code, output, errors = processes.run(command, encode(prompt), env=env, cwd=folder, timeout=timeout)
        except processes.Stopped as why:
            raise BackendError(f"`{self.name}` {why} and was stopped; check it, or raise backend.timeout.") from None
        except OSError as error:
            raise BackendError(f"Cannot run {command[0]} ({error.strerror}); install it again.") from None
        if code:
            said = _complaint(decode(errors)) or _complaint(decode(output)) or "no message"
            raise BackendError(f"`{self.name}` ended with code {code} ({said}); check that it runs and is signed in.")
        return self.reply_in(decode(output)).replace(_INERT_AT, _AT)

    def arguments(self, ctx: Context, model: list[str]) -> list[str]:
        """The prompt comes on standard input."""
        raise NotImplementedError

    def prepare(self, folder: str) -> dict[str, str]:
        """Readies the folder that it runs in, and returns variables to set."""
        return {}

    def reply_in(self, output: str) -> str:
        return output

    def _path(self, ctx: Context) -> str:
        """A relative entry of PATH is skipped: it would find a program that a project has brought along."""
        folders = filter(os.path.isabs, ctx.env.get("PATH", os.defpath).split(os.pathsep))
        path = shutil.which(self.name, path=os.pathsep.join(folders))
        if not path or not os.path.isabs(path):
            raise BackendError(f"`{self.name}` is not on PATH; install it, or choose another with `crumbs backend`.")
        return path


class Claude(Program):
    name = "claude"

    def arguments(self, ctx: Context, model: list[str]) -> list[str]:
        role = "You answer with one JSON object and nothing else."
        return ["-p", "--safe-mode", "--tools", "", "--no-session-persistence", *model, "--system-prompt", role]


class Codex(Program):
    name = "codex"
    _FEATURES = ("hooks", "plugins", "apps", "memories", "shell_tool", "goals", "view_image", "sleep_tool")
    _OVERRIDES = (
        "agents.enabled=false",
        'web_search="disabled"',
        "project_doc_max_bytes=0",
        "skills.include_instructions=false",
    )
    # Keys of the user's config that say where requests go and how they are signed.
    _ROUTING = ("model_provider", "openai_base_url", "chatgpt_base_url", "profile", "cli_auth_credentials_store")

    def arguments(self, ctx: Context, model: list[str]) -> list[str]:
        return [
            *("exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--ignore-rules"),
            *(word for feature in self._FEATURES for word in ("--disable", feature)),
            *(word for override in self._OVERRIDES for word in ("-c", override)),
            *self._without_user_config(ctx),
            *model,
            "-",
        ]

    def _without_user_config(self, ctx: Context) -> list[str]:
        """Ignoring a config that names a provider would send the conversation to another one."""
        path = os.path.join(codex_config_folder(ctx), "config.toml")
        try:
            config = tomllib.loads(decode(files.read(path) or b""))
        except (ValueError, RecursionError) as error:
            raise BackendError(f"{path} is not valid TOML: {error}; correct it in an editor.") from None
        if not any(key in config for key in self._ROUTING):
            return ["--ignore-user-config"]
        servers = ",".join(f"{fastjson.dumps(name)}={{enabled=false}}" for name in config.get("mcp_servers", ()))
        return ["-c", "notify=[]", "-c", f"mcp_servers={{{servers}}}"]


class Gemini(Program):
    name = "gemini"

    def arguments(self, ctx: Context, model: list[str]) -> list[str]:
        return [*model, "--allowed-mcp-server-names", "none", "-e", "none", "-o", "json", "-p", "Reply now."]

    def prepare(self, folder: str) -> dict[str, str]:
        """No flag turns hooks and tools off; the settings of a trusted folder do."""
        settings = {"hooksConfig": {"enabled": False}, "tools": {"core": []}}
        files.write(os.path.join(folder, ".gemini", "settings.json"), encode(fastjson.dumps(settings)), sync=False)
        return {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def reply_in(self, output: str) -> str:
        return str(object_in(output, "response", str)["response"])


def _complaint(output: str) -> str:
    """The last line that speaks of an error, else the last line."""
    lines = [line for line in redact(output[-20_000:])[0].splitlines() if line.strip(" \t{}[],")]
    errors = [line for line in lines if "error" in line.lower() or '"message"' in line]
    return shorten(one_line((errors or lines or [""])[-1]), 200)
