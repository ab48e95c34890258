from tests.peers import ALL_HAVE_BUILDS

collect_ignore = [] if ALL_HAVE_BUILDS else ["test_keras.py", "test_pytorch_forecasting.py"]
