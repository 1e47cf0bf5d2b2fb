# Run by sitecustomize.py, which provides `HERE` and `SOURCES`. It waits for a test runner to be imported.
import os
import sys

REPORTERS = {"_pytest.config": "for_pytest.py", "unittest.result": "for_unittest.py"}


def load(name, **scope):
    with open(os.path.join(SOURCES, name)) as source:
        exec(compile(source.read(), "<tillgreen>", "exec"), scope)
    return scope


def without_us(path):
    """A value of PYTHONPATH as it would be if we had added nothing to the variable."""
    return path.replace(HERE + os.pathsep if os.environ.get("TILLGREEN_PYTHONPATH") else HERE, "")


def claim():
    """Makes this process the one that reports, so that runners which its tests start stay silent.

    Returns a function that writes one `Result` of src/test-results/, or None if this is such a runner.
    """
    import json
    import time

    folder = os.environ.pop("TILLGREEN_RESULTS", None)
    if not folder:
        return None
    theirs = without_us(os.environ.pop("PYTHONPATH", ""))
    os.environ.pop("TILLGREEN_PYTHONPATH", None)
    if theirs:
        os.environ["PYTHONPATH"] = theirs

    # Tests may mock any of these, so they are taken now.
    dumps, write = json.dumps, os.write
    file = os.open(os.path.join(folder, "%d-%d.jsonl" % (time.time() * 1000, os.getpid())), os.O_WRONLY | os.O_CREAT)
    return lambda **result: write(file, (dumps(result) + "\n").encode())


def wanted_files():
    """The real paths of the test files that are to run. It raises unless those are only some."""
    import json

    with open(os.path.join(HERE, "only-python.json"), "rb") as source:
        return set(json.loads(source.read().decode("utf-8")))


def narrowing():
    """Where only some test files are to run, a function that says whether a file is one."""
    files = wanted_files()
    return lambda file: os.path.realpath(file) in files


def quietly(action, *args):
    """A fault of ours must never reach the runner."""
    try:
        return action(*args)
    except Exception:
        return None


def attach(module):
    helpers = dict(claim=claim, narrowing=narrowing, quietly=quietly, wanted_files=wanted_files)
    load(REPORTERS.pop(module.__name__), **helpers)["attach"](module)


class Watcher:
    """Lets the usual finder find a runner's module, and attaches our reporter once that has loaded."""

    def find_spec(self, name, path=None, target=None):
        if name not in REPORTERS:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name, path)
        if not spec or type(spec.loader) is not SourceFileLoader:
            return None
        original = spec.loader.exec_module

        def exec_module(module):
            original(module)
            quietly(attach, module)

        spec.loader.exec_module = exec_module
        return spec

    def invalidate_caches(self):
        pass


if sys.version_info[0] >= 3 and os.environ.get("TILLGREEN_RESULTS") == HERE:
    sys.meta_path.insert(0, Watcher())
    for name in [name for name in REPORTERS if name in sys.modules]:
        quietly(attach, sys.modules[name])

# With the variable unset, `PYTHONPATH=src:$PYTHONPATH` has an empty entry, which stands for the current folder.
has_empty_entry = os.environ.get("TILLGREEN_PYTHONPATH") == "" and without_us(os.environ.get("PYTHONPATH", ""))
for at, entry in reversed(list(enumerate(sys.path))):
    if os.path.abspath(entry) == HERE:
        sys.path[at : at + 1] = [os.getcwd()] if has_empty_entry else []
