"""Sharing blocks of trees with a `concurrent.futures.Executor` or a Dask client."""

import threading
import time
import uuid
from collections.abc import Generator, Iterator
from typing import Any

from . import _native
from ._frames import aligned

# What a worker needs to rebuild the data set: its parts, its options and the threads to use.
Recipe = tuple[list[Any], str, int | None]
HELD_TABLES = 2
_held: dict[str, _native.Data] = {}
_holding = threading.Lock()


def data_of(recipe: Recipe, *, verbatim: bool = False) -> _native.Data:
    """Prepares the table. With `verbatim`, every distinct text is a level of its own."""
    return _native.Data(aligned(recipe[0]), *recipe[1:], verbatim)


def serve(key: str, job: bytes, threads: int | None, recipe: Recipe | None) -> bytes | None:
    """Answers a job on a worker, or returns `None` if that worker does not hold the table yet."""
    with _holding:
        if key not in _held and recipe is not None:
            _held[key] = data_of(recipe)
            for old in list(_held)[:-HELD_TABLES]:
                del _held[old]
        data = _held.get(key)
    return None if data is None else data.serve(job, threads)


def _unchanged(recipe: Recipe) -> Recipe:
    return recipe


def _awaited(future: Any) -> Generator[None, None, Any]:
    """Yields while it waits, so that Ctrl-C is heard even if no worker answers."""
    while not future.done():
        time.sleep(0.001)
        yield None
    return future.result()


class Dispatcher:
    """Turns a list of jobs into their answers, in order, with `None` for "not yet"."""

    def __init__(self, executor: Any, recipe: Recipe) -> None:
        if not hasattr(executor, "submit"):
            raise TypeError("executor must be a concurrent.futures.Executor or a Dask client")
        self.executor = executor
        self.recipe = recipe
        self.key = uuid.uuid4().hex
        # As a task's result, Dask sends the table to each worker once, and restores it if one dies.
        is_dask = hasattr(executor, "scatter")
        self.shared = executor.submit(_unchanged, recipe, key=self.key) if is_dask else None

    def submit(self, job: bytes, recipe: Any) -> Any:
        return self.executor.submit(serve, self.key, job, self.recipe[2], recipe)

    def __call__(self, jobs: list[bytes]) -> Iterator[bytes | None]:
        futures = [self.submit(job, self.shared) for job in jobs]
        try:
            for place, job in enumerate(jobs):
                answer = yield from _awaited(futures[place])
                if answer is None:
                    # A plain executor cannot address one worker, so the table is sent along with
                    # any job that came back for the lack of it.
                    answer = yield from _awaited(self.submit(job, self.recipe))
                    for later in range(place + 1, len(jobs)):
                        if futures[later].done() and futures[later].result() is None:
                            futures[later] = self.submit(jobs[later], None)
                futures[place] = None
                yield answer
        finally:
            for future in filter(None, futures):
                future.cancel()
