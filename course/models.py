"""The named models. Each reads like its diagram, from input to output."""

from collections.abc import Callable
from dataclasses import replace

from course.baselines import (
    Average,
    Climatology,
    DampedPersistence,
    Drift,
    Fading,
    Growth,
    Persistence,
    SeasonalNaive,
    Smoothing,
    Theta,
)
from course.ensemble import Ensemble
from course.errors import CourseError
from course.features import engineered
from course.forecaster import Forecaster
from course.linear import Linear
from course.network import Network
from course.nn import (
    GRU,
    LSTM,
    Bidirectional,
    Conv1D,
    Dense,
    Dropout,
    Flatten,
    GlobalAveragePooling1D,
    Layer,
    LayerNormalization,
    MaxPooling1D,
    MultiHeadAttention,
    PositionEmbedding,
    Recipe,
    Residual,
)
from course.pretrained import BEST, Chronos

#: Ten epochs of Adam at a level rate, as in the book.
BOOK = Recipe()
#: Hourly windows give a sixth of the book's steps, so these are larger and then die away.
QUICK = Recipe(epochs=4, learning_rate=0.01, one_cycle=True)


def dense() -> Network:
    """The book's dense model, trained as the book trains it."""
    return Network([Flatten(), Dense(16, "relu"), Dense(1)], BOOK)


def dense_short() -> Network:
    """The same layers on the last 24 steps, which is a prior built by hand. Trained as `lstm`."""
    return on_the_last_day([Flatten(), Dense(16, "relu"), Dense(1)], QUICK.epochs)


def conv() -> Network:
    """The book's convnet, trained as the book trains it."""
    layers = [
        Conv1D(8, 24, "relu"),
        MaxPooling1D(2),
        Conv1D(8, 12, "relu"),
        MaxPooling1D(2),
        Conv1D(8, 6, "relu"),
        GlobalAveragePooling1D(),
        Dense(1),
    ]
    return Network(layers, BOOK)


def lstm() -> Network:
    """The book's first recurrent model, on two days: on validation they do as well as five."""
    return Network([LSTM(16), Dense(1)], QUICK, standardise_target=True, window=48)


def lstm_dropout() -> Network:
    """The book's larger LSTM, held back by dropout."""
    return on_the_last_day([LSTM(32, recurrent_dropout=0.25), Dropout(0.5), Dense(1)])


def stacked_gru() -> Network:
    """The book's best model."""
    layers = [
        GRU(32, return_sequences=True, recurrent_dropout=0.5),
        GRU(32, recurrent_dropout=0.5),
        Dropout(0.5),
        Dense(1),
    ]
    return on_the_last_day(layers)


def bidirectional() -> Network:
    """The book's LSTM, and a second one that reads the window backwards."""
    return on_the_last_day([Bidirectional(LSTM(16)), Dense(1)])


def transformer(positions: bool = True) -> Network:
    """One small encoder block. Without `positions`, it cannot tell the hours apart."""
    layers = [
        Dense(16),
        *([PositionEmbedding()] if positions else []),
        Residual([LayerNormalization(), MultiHeadAttention(num_heads=2, key_dim=8)]),
        Residual([LayerNormalization(), Dense(32, "relu"), Dense(16)]),
        GlobalAveragePooling1D(),
        Dense(1),
    ]
    return on_the_last_day(layers)


def on_the_last_day(layers: list[Layer], epochs: int = 10) -> Network:
    """The quick recipe on the last 24 steps, which on validation do as well as all 120."""
    return Network(layers, replace(QUICK, epochs=epochs), standardise_target=True, window=24)


def best() -> Ensemble:
    """Lesson 15's recipe: sixteen dense networks that correct damped persistence, averaged."""
    hidden = [layer for _ in range(3) for layer in (Dense(64, "relu"), Dropout(0.1))]
    member = Network(
        [Flatten(), *hidden, Dense(1)],
        Recipe(epochs=10, learning_rate=0.003, loss="mae", one_cycle=True, weight_decay=0.3),
        standardise_target=True,
        window=1,  # the features already sum up the past
        baseline=DampedPersistence(Climatology(yearly_waves=1)),
        features=engineered,
    )
    return Ensemble(member, size=16)


RULES: dict[str, Callable[[], Forecaster]] = {
    "persistence": Persistence,
    "seasonal": SeasonalNaive,
    "climatology": Climatology,
    "damped": DampedPersistence,
    "drift": Drift,
    "smoothing": Smoothing,
    "theta": Theta,
    "fading": Fading,
    "growth": Growth,
    "average": Average,
}
#: These need the pretrained extra.
PRETRAINED: dict[str, Callable[[], Forecaster]] = {
    "chronos": Chronos,
    "chronos-2": lambda: Chronos(BEST, context=2048),
}
TRAINED: dict[str, Callable[[], Forecaster]] = {
    "linear": Linear,
    "dense": dense,
    "dense-short": dense_short,
    "conv": conv,
    "lstm": lstm,
    "lstm-dropout": lstm_dropout,
    "stacked-gru": stacked_gru,
    "bidirectional": bidirectional,
    "transformer": transformer,
    "best": best,
}
MODELS = RULES | TRAINED | PRETRAINED


#: What each is, in words for someone who has not read the lessons.
DESCRIPTIONS = {
    "persistence": "The latest value stays as it is.",
    "seasonal": "The latest day, week or year repeats.",
    "climatology": "Each time gets what is usual for that hour, weekday and date.",
    "damped": "What is usual for the time, plus a dwindling share of how unusual it is now.",
    "drift": "The latest value goes on changing by its average amount, with any season on top.",
    "smoothing": "Exponential smoothing: a level, a trend that partly fades, and any season.",
    "theta": "The Theta method: a recent level, half the long-run slope, and any season.",
    "fading": "Exponential smoothing in which recent surprises fade away, with any season on top.",
    "growth": "Exponential smoothing of growth in percent, with any season on top.",
    "average": "At each step, the middle one of the forecasts by drift, smoothing and theta.",
    "linear": "A trained weighted sum of the latest rows (ridge regression).",
    "dense": "A small neural network that sees the latest rows all at once.",
    "dense-short": "The same network as dense, restricted to at most the latest 24 rows.",
    "conv": "A neural network that looks for the same short shapes all along the latest rows.",
    "lstm": "A small neural network that reads the latest rows in order.",
    "lstm-dropout": "A larger LSTM, which is hindered in training so that it memorises less.",
    "stacked-gru": "Two layers that each read the latest rows in order.",
    "bidirectional": "Two LSTMs, of which one reads the latest rows backwards.",
    "transformer": "A neural network in which each of the latest rows may look at every other.",
    "best": "The mean forecast of sixteen neural networks.",
    "chronos": "Chronos-Bolt tiny, a neural network that was trained on other series, not on this.",
    "chronos-2": "Chronos-2, a large neural network that was trained on other series, not on this.",
}


def named(*names: str) -> dict[str, Forecaster]:
    """Fresh models by name, ready for `Scoreboard.add_all`."""
    for name in names:
        if name not in MODELS:
            raise CourseError(f"No model {name!r}. Choose from: {', '.join(MODELS)}.")
    return {name: MODELS[name]() for name in names}
