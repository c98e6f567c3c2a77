"""A Keras Bi-LSTM on word vectors."""

import os

# Both are read on import. Keras would otherwise follow the user's own configuration, which may name another backend.
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# It announces itself whatever the log level, and makes results depend on the order of its threads.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
