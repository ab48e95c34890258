"""Ridge regression: a weighted sum of the whole window, solved exactly."""

import numpy as np

from course import progress
from course.forecaster.windowed import Pairs, Windowed
from course.ridge import fit_ridge
from course.task.windows import Windows


class Linear(Windowed):
    """Minimises the MSE plus a penalty on the squared weights. Validation picks the penalty."""

    #: From next to nothing, which is plain least squares, to enough to mute most of the window.
    penalties = (1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0)

    def learn(self, train: Pairs, validation: Pairs, seed: int) -> None:
        # In a backtest the training rows include the validation ones, which must wait their turn.
        rows, penalties = train[0].rows, progress.each(self.penalties, "linear")
        is_deferred = rows > max(validation[0].rows[0] - 1, rows[0])
        self.model = fit_ridge(train, validation, penalties, is_deferred)

    def apply(self, windows: Windows | np.ndarray) -> np.ndarray:
        return self.model.predict(windows)
