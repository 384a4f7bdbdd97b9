"""The interpreter's parts, tied together. They call back through this object, which keeps imports one-way."""

from collections.abc import Hashable, Iterable

from imbal_audit.flow import calls, expressions, statements
from imbal_audit.flow.call import Call
from imbal_audit.flow.imports import Importer
from imbal_audit.flow.project import Project
from imbal_audit.flow.rows import Split
from imbal_audit.flow.saved_files import SavedFiles
from imbal_audit.flow.state import Exit, State
from imbal_audit.flow.values import Value
from imbal_audit.libraries import Libraries
from imbal_audit.syntax.ir import Node


class Machine(State):
    def __init__(self, project: Project, files: SavedFiles) -> None:
        super().__init__()
        self.project = project
        self.files = files
        self.libraries = Libraries(*project.vocabulary)
        self.importer = Importer(self)
        self.manual_splits: dict[Hashable, Split] = {}
        self.repeats = 1  # how often the code at hand is run by the unrolled loops around it

    def evaluate(self, node: Node) -> Value:
        return expressions.EVALUATE[node[0]](self, node)

    def execute(self, body: Iterable[Node]) -> Exit:
        for node in body:
            if ending := statements.EXECUTE[node[0]](self, node):
                return ending
        return None

    def call(self, callee: Value, call: Call) -> Value:
        return calls.call_value(self, callee, call)

    def call_method(self, owner: Value, name: str, call: Call) -> Value:
        return calls.call_method(self, owner, name, call)
