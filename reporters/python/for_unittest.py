# Run by watch.py, which provides `claim`, `narrowing` and `quietly`.
import sys
import traceback


class Listener:
    """Has a method for each of `TestResult`'s that it follows."""

    def __init__(self, report):
        self.report = report
        self.current = None

    def startTest(self, test):
        self.current, self.status, self.message = test, "skipped", ""

    def addSuccess(self, test):
        self.status = "passed"

    def addFailure(self, test, error):
        # A failure outside any test is one of setUpClass or the like.
        if test is not self.current:
            self.report(status="broken", titles=[test.id()], message=explain(error))
        elif self.status != "failed":
            self.status, self.message = "failed", explain(error)

    addError = addFailure

    def addSubTest(self, test, subtest, error):
        if error:
            self.addFailure(test, error)

    def addUnexpectedSuccess(self, test):
        self.status, self.message = "failed", "It passed, but is marked as an expected failure."

    def stopTest(self, test):
        kind = type(test)
        name = getattr(test, "_testMethodName", "")
        if kind.__name__ == "_FailedTest":
            self.report(status="broken", titles=[name], message=self.message)
        elif test.id().endswith("%s.%s" % (kind.__name__, name)):
            file = file_of(test)
            place = {"file": file} if file else {}
            self.report(status=self.status, titles=[kind.__name__, name], name=name, message=self.message, **place)
        else:
            self.report(status=self.status, titles=[test.id()], name=test.id(), message=self.message)


def file_of(test):
    return getattr(sys.modules.get(type(test).__module__), "__file__", None)


def narrow(is_wanted):
    """Takes the other files' tests out of the suite that is about to run. Every file has loaded by now."""
    from unittest import TestSuite

    original = TestSuite.run

    def prune(suite):
        suite._tests = [test for test in suite._tests if stays(test)]

    def stays(test):
        if isinstance(test, TestSuite):
            prune(test)
            return True
        # A file that could not load is a test of the loader's own.
        return type(test).__name__ == "_FailedTest" or is_wanted(file_of(test) or "")

    def run(self, *args, **kwargs):
        TestSuite.run = original
        quietly(prune, self)
        return original(self, *args, **kwargs)

    TestSuite.run = run


def explain(error):
    kind, value, trace = error
    frames = [
        "    at %s:%d\n" % (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(trace)
        if "__unittest" not in frame.f_globals
    ]
    return "".join(traceback.format_exception_only(kind, value) + frames[::-1])


def attach(result):
    following = []

    def begin(instance):
        report = claim()
        if report:
            following.extend([instance, Listener(report)])
            is_wanted = quietly(narrowing)
            if is_wanted:
                narrow(is_wanted)

    def wrap(name):
        original = getattr(result.TestResult, name)

        def method(self, *args, **kwargs):
            if name == "startTestRun":
                quietly(begin, self)
            elif following and following[0] is self:
                quietly(getattr(following[1], name), *args)
            return original(self, *args, **kwargs)

        setattr(result.TestResult, name, method)

    for name in ["startTestRun"] + [name for name in vars(Listener) if not name.startswith("_")]:
        wrap(name)
