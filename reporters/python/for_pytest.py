# Run by watch.py, which provides `claim`, `narrowing`, `quietly` and `wanted_files`.
import os
import re


class Plugin:
    def __init__(self):
        self.report = None
        self.open = {}

    def pytest_sessionstart(self, session):
        # This comes before xdist starts its workers, whose results all pass through this process.
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        if not session.config.getoption("collectonly", False):
            self.report = quietly(claim)
        if self.report and session.config.pluginmanager.hasplugin("dsession"):
            quietly(narrow_workers, session.config)

    def pytest_collection_modifyitems(self, items):
        # Every file has loaded by now, so what they set up for each other is there.
        is_wanted = self.report and quietly(narrowing)
        if is_wanted:
            items[:] = [item for item in items if is_wanted(os.path.join(self.root, item.nodeid.partition("::")[0]))]

    def pytest_collectreport(self, report):
        if self.report and report.failed:
            quietly(self.write, report.nodeid, "broken", quietly(explain, report))

    def pytest_runtest_logreport(self, report):
        if self.report:
            quietly(self.note, report)

    def note(self, report):
        """A test is reported in phases: set-up, the call and any subtests, and tear-down."""
        status, message = self.open.pop(report.nodeid, ("skipped", None))
        if report.failed and status != "failed":
            status, message = "failed", explain(report)
        elif report.passed and report.when == "call" and status != "failed":
            status = "passed"
        # A worker of xdist that crashes leaves a report in no phase.
        if report.when in ("setup", "call"):
            self.open[report.nodeid] = (status, message)
        else:
            self.write(report.nodeid, status, message)

    def write(self, nodeid, status, message):
        path, _, inside = nodeid.partition("::")
        names, bracket, parameters = inside.partition("[")
        titles = names.split("::") if inside else []
        if titles:
            titles[-1] += bracket + parameters
        file = os.path.join(self.root, path)
        self.report(status=status, file=file, titles=titles, name="".join(titles[-1:]), message=message or "")


def narrow_workers(config):
    """The workers of xdist collect for themselves, without this plugin, but with the arguments that it got."""
    from dataclasses import replace

    names, given = sorted(map(os.path.basename, wanted_files())), config.invocation_params
    if "--" in given.args or not all(re.fullmatch(r"[\w.]+", name) for name in names):
        return
    keywords = [config.option.keyword, " or ".join(names)]
    expression = " and ".join("(%s)" % one for one in keywords if one)
    config.invocation_params = replace(given, args=(*given.args, "-k", expression))


def explain(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        # The crash itself may lie in a library of assertions, which the traceback leaves out.
        entries = getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", [])
        places = [entry.reprfileloc for entry in entries if getattr(entry, "reprfileloc", None)] or [crash]
        return crash.message + "".join("\n    at %s:%s" % (place.path, place.lineno) for place in places[::-1])
    lines = str(report.longrepr).splitlines()
    return "\n".join([line[1:].strip() for line in lines if line.startswith("E ")] or lines)


def attach(config):
    manager = config.PytestPluginManager
    original = manager.__init__

    def __init__(self, *args, **kwargs):
        original(self, *args, **kwargs)
        if "TILLGREEN_RESULTS" in os.environ:
            quietly(self.register, Plugin(), "tillgreen")

    manager.__init__ = __init__
