"""The memory that hosts write by themselves."""


def without_index_lines(text: str) -> str:
    """What a host's MEMORY.md says besides listing the files next to it; empty when that is nothing."""
    lines = [line for line in text.split("\n") if not (line.lstrip().startswith(("-", "*")) and ".md)" in line)]
    has_facts = any(line.strip() and not line.lstrip().startswith(("#", ">", "_", "<!--")) for line in lines)
    return "\n".join(lines) if has_facts else ""
