"""Other tools' files in a sandbox, and crumbs importing them."""

from crumbs.core.view import View
from crumbs.importing.run import import_from


class User:
    """Someone who writes other tools' files, imports them, and looks at the result."""

    def __init__(self, box):
        self.box = box

    def put(self, name, content):
        """A file in the project, or after `~/` in the home folder."""
        path = self.box.home / name[2:] if str(name).startswith("~/") else self.box.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, origin="", env=None, **options):
        return import_from(self.box.ctx(env=env), str(origin), **{"apply": True} | options)

    def actions(self, origin="", **options):
        return {action: n for action, n in self.run(origin, **options)["counts"].items() if n}

    def skipped(self, origin="", **options):
        return {row["path"].rpartition("/")[2]: row["reason"] for row in self.run(origin, **options)["skipped"]}

    @property
    def memories(self):
        with View(self.box.ctx()) as view:
            return [memory for catalog in view.catalogs if catalog.store.is_own for memory in catalog.everything()]

    @property
    def texts(self):
        return sorted(memory.body for memory in self.memories if memory.status == "active")

    def saying(self, words):
        (memory,) = (memory for memory in self.memories if words in memory.body)
        return memory
