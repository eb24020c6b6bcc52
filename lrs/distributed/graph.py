"""A Dask graph, written task by task."""

from collections import UserDict
from collections.abc import Callable, Collection
from operator import getitem
from typing import Any
from uuid import uuid4

from dask.task_spec import List, Task, TaskRef


class Graph(UserDict[Any, Any]):
    """Tasks on top of some collections, whose parts are the ``inputs``.

    ``dask.delayed`` copies the graph at each call, which is quadratic in the partitions.
    """

    def __init__(self, *collections: Any) -> None:
        super().__init__()
        self.token, self.inputs = uuid4().hex, list[TaskRef]()
        for collection in collections:
            self.update(collection.__dask_graph__())
            self.inputs += map(TaskRef, collection.__dask_keys__())

    def __dask_tokenize__(self) -> str:
        return self.token

    def call(self, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        """Add a task. An argument may be the result of another, or a list of such results."""
        key = f"{function.__name__}-{self.token}", len(self)
        self[key] = Task(key, function, *(List(*a) if type(a) is list else a for a in arguments))
        return TaskRef(key)

    def unpack(self, result: TaskRef, length: int) -> list[TaskRef]:
        """The first items of a result, each on its own, so that only it travels."""
        return [self.call(getitem, result, position) for position in range(length)]

    def exchange(self, senders: Collection[TaskRef]) -> list[list[TaskRef]]:
        """All to all: each sender has a list of pieces, and receiver i gets piece i of each."""
        pieces = [self.unpack(sender, len(senders)) for sender in senders]
        return [list(received) for received in zip(*pieces, strict=True)]
