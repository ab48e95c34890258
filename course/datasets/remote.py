"""The table of files that are downloaded, not bundled. Credits are in files/CREDITS.md.

`course fetch`, Binder's image and the offline pack cover every entry.
"""

from course.datasets.jena_file import JenaFile
from course.datasets.remote_file import RemoteFile

CAMELS_URL = (
    "https://raw.githubusercontent.com/kratzert/RRMPG/"
    "7de78c25acc1c255d2acaf739d65e9ce7bbd60c3/rrmpg/data/data/camels"
)

REMOTE_FILES = {
    "jena": JenaFile(
        dataset="Jena",
        name="jena-hourly-v1.npz",
        url="https://storage.googleapis.com/tensorflow/tf-keras-datasets/jena_climate_2009_2016.csv.zip",
        sha256="9626d3964f7afb3fa94b6f3d3a0e92fe96e4a4477c31ed9875cc64d6717c129f",
    ),
    "river_flow": RemoteFile(
        dataset="Piscataquis River",
        name="01031500_05_model_output.txt",
        url=f"{CAMELS_URL}/01031500_05_model_output.txt",
        sha256="95a36c95d10651ad77e3dbc2782e6bb163a46a1b0f5d1ca2d706927bb3a69465",
    ),
    "river_weather": RemoteFile(
        dataset="Piscataquis River",
        name="01031500_lump_cida_forcing_leap.txt",
        url=f"{CAMELS_URL}/01031500_lump_cida_forcing_leap.txt",
        sha256="5700f71c078ee030fddd93373807588ed7baf0152f54767c36236db8e76ee4ed",
    ),
}
