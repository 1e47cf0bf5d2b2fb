# PYTHONPATH loads this into every Python process of a check. A command that resets that variable runs as if we were
# not there, which a plugin named in PYTEST_ADDOPTS would not allow. Each run gets a copy, which begins by setting
# `SOURCES` to the folder of the original.
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))

# Code whose name is no path stays out of reports of coverage.
with open(os.path.join(SOURCES, "watch.py")) as source:
    exec(compile(source.read(), "<tillgreen>", "exec"), {"HERE": HERE, "SOURCES": SOURCES})

# This file hides any other sitecustomize, so it loads that one.
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", ours)
