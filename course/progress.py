"""One look for every progress bar and notice."""

import io
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TextIO

from tqdm import tqdm

type Listener = Callable[[float], object]
_setting: ContextVar[str | Listener | None] = ContextVar("setting", default="")


@contextmanager
def labelled(setting: str | Listener | None) -> Iterator[None]:
    """Give the bars inside this block another description, or hide them with None.

    Given a function, they tell it the share that is done, and show nothing themselves.
    """
    token = _setting.set(setting)
    try:
        yield
    finally:
        _setting.reset(token)


def named(description: str) -> AbstractContextManager[None]:
    """As `labelled`, but bars that are hidden stay hidden."""
    return labelled(description) if isinstance(_setting.get(), str) else nullcontext()


class _Relay(tqdm):
    def __init__(self, listener: Listener, total: float) -> None:
        self.listener = listener
        super().__init__(total=total, file=io.StringIO(), mininterval=0.3, miniters=1)

    def display(self, *_: Any, **__: Any) -> None:
        self.listener(self.n / self.total)


def bar(description: str, total: float, **options: Any) -> tqdm:
    """A text bar, which unlike a widget is still readable in a saved notebook."""
    setting = _setting.get()
    if callable(setting):
        return _Relay(setting, total)
    return tqdm(
        desc=setting or description,
        total=total,
        disable=setting is None,
        file=_stream(),
        mininterval=0.5,
        miniters=0,
        delay=0.5,  # what is over at once needs no bar
        bar_format="{desc}: {percentage:3.0f}% |{bar:20}| {elapsed}{postfix}",
        **options,
    )


def each[Item](items: Collection[Item], description: str) -> Iterator[Item]:
    """The items, with one bar for the whole loop over them."""
    with bar(description, len(items)) as shown:
        for item in items:
            yield item
            shown.update()


def notice(message: str) -> None:
    print(message, file=_stream(), flush=True)


def _stream() -> TextIO:
    # Jupyter paints stderr red, which a learner reads as a failure.
    return sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr
