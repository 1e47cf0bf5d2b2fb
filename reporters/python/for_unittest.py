# Run by watch.py, which provides `claim` and `quietly`.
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
            file = getattr(sys.modules.get(kind.__module__), "__file__", None)
            place = {"file": file} if file else {}
            self.report(status=self.status, titles=[kind.__name__, name], name=name, message=self.message, **place)
        else:
            self.report(status=self.status, titles=[test.id()], name=test.id(), message=self.message)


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
