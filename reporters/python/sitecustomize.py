# PYTHONPATH loads this into every Python process of a check. It waits for a test runner to be imported.
# A command that resets PYTHONPATH runs as if we were not there, which a plugin named in PYTEST_ADDOPTS would not allow.
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
REPORTERS = {"_pytest.config": "for_pytest.py", "unittest.result": "for_unittest.py"}


def claim():
    """Makes this process the one that reports, so that runners which its tests start stay silent.

    Returns a function that writes one `Result` of src/test-results/, or None if this is such a runner.
    """
    import json
    import time

    folder = os.environ.pop("TILLGREEN_RESULTS", None)
    if not folder:
        return None
    others = [entry for entry in os.environ.pop("PYTHONPATH", HERE).split(os.pathsep) if entry != HERE]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)

    # Tests may mock any of these, so they are taken now.
    dumps, write = json.dumps, os.write
    file = os.open(os.path.join(folder, "%d-%d.jsonl" % (time.time() * 1000, os.getpid())), os.O_WRONLY | os.O_CREAT)
    return lambda **result: write(file, (dumps(result) + "\n").encode())


def quietly(action, *args):
    """A fault of ours must never reach the runner."""
    try:
        return action(*args)
    except Exception:
        return None


def attach(module):
    path = os.path.join(HERE, REPORTERS.pop(module.__name__))
    scope = {"__name__": "tillgreen_reporter", "claim": claim, "quietly": quietly}
    with open(path) as source:
        exec(compile(source.read(), path, "exec"), scope)
    scope["attach"](module)


class Watcher:
    """Lets the usual finder find a runner's module, and attaches our reporter once that has loaded."""

    def find_spec(self, name, path=None, target=None):
        if name not in REPORTERS:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name, path)
        if not spec or type(spec.loader) is not SourceFileLoader:
            return None
        load = spec.loader.exec_module

        def exec_module(module):
            load(module)
            quietly(attach, module)

        spec.loader.exec_module = exec_module
        return spec

    def invalidate_caches(self):
        pass


if sys.version_info[0] >= 3 and os.environ.get("TILLGREEN_RESULTS") == HERE:
    sys.meta_path.insert(0, Watcher())
    for name in [name for name in REPORTERS if name in sys.modules]:
        quietly(attach, sys.modules[name])

# This file hides any other sitecustomize, so it loads that one.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", ours)
