"""The helpers behind the Beat the Baseline workbook. Data flows down this list, never up.

datasets     a table of readings: bundled, downloaded, or read from a file of yours
task         what is forecast from what: splits, windows, scaling and the calendar's cycles
forecaster   the one interface, adapters for functions and other libraries, and the leak check
baselines    the textbook rules, from persistence to exponential smoothing
nn           layers, losses, Adam and training, which know nothing of forecasts
models       the named models, made from features, linear, network and ensemble
scoreboard   forecasters on the same times, and with compare_models, estimators on the same folds
own_data     a choice and a forecast for a series of yours, with all that only that needs
supervised   networks and baselines for examples that are not forecasts; river; evidence
estimators   a network as a scikit-learn estimator
plots        pictures of all that, and then a report
exercises    warm-ups and labs; claims holds a lesson's conclusions
teaching     the learner's copy, slides, solutions, homework, the contest and the offline pack
cli          the `course` command

Networks train through trained_network and feature_scaling, and linear models through ridge.
Exercises read the learner's saved guesses and contest task from teaching, the one exception.
Any of them may use errors, progress, and _plumbing, which holds what no lesson shows.
"""
