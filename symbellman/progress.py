"""How long loops report on themselves, without knowing who is watching."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watch_progress(listener: Listener) -> Iterator[None]:
    """Call `listener(task, done, total)` as long work inside the block advances."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], task: str, total: int | None = None) -> Iterable[T]:
    """`items`, with each one reported to the listener if there is one."""
    listener = _listener.get()
    if listener is None:
        return items
    return _reported(items, task, len(items) if isinstance(items, Sized) else total, listener)


def _reported(items: Iterable[T], task: str, total: int | None, listener: Listener) -> Iterator[T]:
    for done, item in enumerate(items):
        listener(task, done, total)
        yield item
