import os
import sys

os.environ["KERAS_BACKEND"] = "jax"
#: As the peers extra says. Not "if it is installed", or a broken install would pass as skipped.
ALL_HAVE_BUILDS = sys.version_info < (3, 15)
