"""How each host is signed in to the scripted model, asked one thing, and made to use its tools."""

import json


class Host:
    """`shell`, `read`, `write` and `mcp` make the steps of a script."""

    name = ""
    permissive = ()  # Flags that let it edit files and run commands with nobody to ask.
    full = 0  # The size of context, in tokens, at which it compacts.

    def __init__(self, lab):
        self.lab, self.home = lab, lab.box.home

    def install(self, *flags, **options):
        return self.lab.crumbs("install", "--agent", self.name, "--yes", *flags, **options)

    def ask(self, prompt, *flags, **options):
        """One headless conversation. The options are those of `Lab.run`."""
        return self.lab.run(self.name, *self.arguments(prompt, flags), **options)

    def standing_flags(self, url):
        return []

    def trust_project(self):
        """What a person does before the host will use a project's own settings."""

    def terminal(self, *flags):
        """An interactive conversation, for what a headless one cannot do."""
        return self.lab.terminal(self.name, *flags)

    def _configure(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def call(tool, **arguments):
    return {"tool": tool, "input": arguments}


class Claude(Host):
    name = "claude"
    permissive = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    full = 990_000

    def sign_in(self, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.lab.env["TMPDIR"],
        }

    def arguments(self, prompt, flags):
        return ["-p", prompt, *flags]

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, path):
        return call("Read", file_path=str(path))

    def write(self, path, text):
        return call("Write", file_path=str(path), content=text)

    def mcp(self, tool, **arguments):
        return call(f"mcp__crumbs__{tool}", **arguments)


class Codex(Host):
    """Its models call one tool, `exec`, with JavaScript that calls the others."""

    name = "codex"
    permissive = ("--sandbox", "workspace-write")
    full = 265_000

    def sign_in(self, url):
        (self.home / ".codex").mkdir(exist_ok=True)
        return {"MOCK_KEY": "dummy"}

    def standing_flags(self, url):
        """Flags rather than config.toml, which `--ignore-user-config` would drop."""
        provider = f'{{name="mock",base_url="{url}/v1",env_key="MOCK_KEY",wire_api="responses"}}'
        settings = ['model_provider="mock"', f"model_providers.mock={provider}"]
        settings += ["analytics.enabled=false", "check_for_update_on_startup=false"]
        return [word for setting in settings for word in ("-c", setting)]

    def arguments(self, prompt, flags):
        # A person accepts new hooks at a prompt. The flag stands in for that, in the scratch home.
        return ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *flags, prompt]

    def trust_project(self):
        with (self.home / ".codex" / "config.toml").open("a") as config:
            config.write(f'\n[projects."{self.lab.box.project}"]\ntrust_level = "trusted"\n')

    def _nested(self, tool, argument):
        return {"tool": "exec", "input": f"text(await tools.{tool}({json.dumps(argument)}))"}

    def shell(self, command):
        return self._nested("exec_command", {"cmd": command})

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self._nested("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")

    def mcp(self, tool, **arguments):
        return self._nested(f"mcp__crumbs__{tool}", arguments)


class Gemini(Host):
    name = "gemini"
    permissive = ("--yolo",)
    full = 900_000

    def sign_in(self, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self._configure(".gemini/settings.json", json.dumps(settings, indent=2))
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",  # It would start twice, to get a larger heap.
        }

    def arguments(self, prompt, flags):
        return ["-m", "gemini-2.5-flash", *flags, "-p", prompt]

    def shell(self, command):
        return call("run_shell_command", command=command)

    def read(self, path):
        return call("read_file", file_path=str(path))

    def write(self, path, text):
        return call("write_file", file_path=str(path), content=text)

    def mcp(self, tool, **arguments):
        return call(f"mcp_crumbs_{tool}", **arguments)


class OpenCode(Host):
    name = "opencode"
    full = 99_000

    def sign_in(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = {"model": "mock/m", "autoupdate": False, "share": "disabled", "enabled_providers": ["mock"]}
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config | {"provider": {"mock": provider}}),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",  # It tries to install its plugin library, and would retry for a minute.
            "npm_config_registry": url,
        }

    def arguments(self, prompt, flags):
        return ["run", "--title", "t", *flags, prompt]

    def shell(self, command):
        return call("bash", command=command, description="run")

    def read(self, path):
        return call("read", filePath=str(path))

    def write(self, path, text):
        return call("write", filePath=str(path), content=text)

    def mcp(self, tool, **arguments):
        return call(f"crumbs_{tool}", **arguments)


class Qwen(Gemini):
    """It began as a fork of Gemini CLI, and keeps its tools' names."""

    name = "qwen"
    full = 172_000

    def sign_in(self, url):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"generationConfig": {"contextWindowSize": 200_000}},
            # Its own memory runs agents in the background, which would take the script's steps.
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        self._configure(".qwen/settings.json", json.dumps(settings, indent=2))
        return {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "m"}

    def trust_project(self):
        self.lab.run("qwen", "mcp", "approve", "crumbs")

    def arguments(self, prompt, flags):
        return [*flags, "-p", prompt]

    def mcp(self, tool, **arguments):
        return call(f"mcp__crumbs__{tool}", **arguments)


class Kimi(Host):
    name = "kimi"
    full = 190_000

    def sign_in(self, url):
        (self.home / ".kimi-code").mkdir(exist_ok=True)
        return {
            "KIMI_MODEL_NAME": "m",
            "KIMI_MODEL_PROVIDER_TYPE": "openai",
            "KIMI_MODEL_BASE_URL": f"{url}/v1",
            "KIMI_MODEL_API_KEY": "dummy",
            "KIMI_MODEL_MAX_CONTEXT_SIZE": "200000",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
            "KIMI_DISABLE_TELEMETRY": "1",
        }

    def arguments(self, prompt, flags):
        return [*flags, "-p", prompt]

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, path):
        return call("Read", path=str(path))

    def write(self, path, text):
        return call("Write", path=str(path), content=text)

    def mcp(self, tool, **arguments):
        return call(f"mcp__crumbs__{tool}", **arguments)


HOSTS = {host.name: host for host in (Claude, Codex, Gemini, OpenCode, Qwen, Kimi)}
