# Makes a virtual environment that borrows the packages of the Python that runs this, with the workspace's code in place
# of the checkout's. Its argument is JSON: `folder` to make, `checkout`, `workspace`, and `projects`, a folder by name.
# It prints, as JSON, the projects' folders that need an install after all, and those of which the lender has none.
import ast
import glob
import importlib.util
import json
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
import venv
import zipfile
from os.path import basename, dirname, exists, isdir, isfile, join, realpath
from urllib.parse import unquote, urlparse

GIVEN = json.loads(sys.argv[1])
FOLDER, CHECKOUT, WORKSPACE = GIVEN["folder"], GIVEN["checkout"], GIVEN["workspace"]
WINDOWS = os.name == "nt"
VERSION = "%d.%d" % sys.version_info[:2]
BIN = join(FOLDER, "Scripts" if WINDOWS else "bin")
PYTHON = join(BIN, "python.exe" if WINDOWS else "python")
INSTALLED = re.compile(r"[\\/](?:site|dist)-packages(?:[\\/]|$)")
COMPILED = (".so", ".pyd")
LENT = [path for path in sys.path if path in [site.getusersitepackages(), *site.getsitepackages()]]

PIP = """import os, sys
from pip._internal.cli.main import main
own = os.environ.get("VIRTUAL_ENV") or os.path.abspath(".venv")
# An environment that uv made has no pip, so this one is found in its place.
if os.path.isfile(os.path.join(own, "pyvenv.cfg")) and not os.path.samefile(own, sys.prefix):
    sys.argv[1:1] = ["--python", own]
sys.exit(main())
"""


def read(path, size=-1):
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(size)
    except OSError:
        return ""


def write(path, text):
    os.makedirs(dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write(text)


def matching(folder, pattern):
    return sorted(glob.glob(join(glob.escape(folder), pattern)))


def is_inside(path, folder):
    return os.path.normcase(join(path, "")).startswith(os.path.normcase(join(folder, "")))


def moved(path):
    """The workspace's own for a path into the checkout. What is installed there, or only there, stays."""
    real = realpath(path)
    if not os.path.isabs(path) or not is_inside(real, CHECKOUT) or is_inside(real, realpath(sys.prefix)):
        return path
    way = os.path.relpath(real, CHECKOUT)
    own = os.path.normpath(join(WORKSPACE, way))
    is_borrowed = INSTALLED.search(real) or (re.match(r"\.\w", way) and not exists(own))
    return path if is_borrowed else own


def with_moved_paths(code):
    def replace(match):
        try:
            path = ast.literal_eval(match.group())
            return match.group() if moved(path) == path else ascii(moved(path))
        except (SyntaxError, ValueError):
            return match.group()

    return re.sub(r"""(['"])(?:/|[A-Za-z]:)[^\n]*?(?<!\\)\1""", replace, code)


def lines_of(pth, own_site):
    """A .pth file's lines as they must read here. An import hook that it loads gets a copy with the paths moved."""
    lent = dirname(pth)
    for line in read(pth).splitlines():
        if line.startswith(("import ", "import\t")):
            for name in re.findall(r"\bimport\s+(\w+)", line):
                hook = read(join(lent, name + ".py"))
                if with_moved_paths(hook) != hook:
                    write(join(own_site, name + ".py"), with_moved_paths(hook))
            yield with_moved_paths(line).replace("sys._getframe(1).f_locals['sitedir']", ascii(lent))
        elif line.strip() and not line.startswith("#"):
            yield moved(os.path.normpath(join(lent, line.rstrip())))


def installed_projects():
    """For each install of the project's own code: its record, its folder here, and whether it is linked to the checkout."""
    for info in (path for lent in LENT for path in matching(lent, "*.*-info")):
        direct = json.loads(read(join(info, "direct_url.json")) or "{}")
        origin = unquote(urlparse(direct.get("url", "")).path)[1 if WINDOWS else 0 :]
        name = re.sub(r"[_.]+", "-", re.split(r"-|\.egg-info", basename(info))[0]).lower()
        if "dir_info" in direct and moved(origin) != origin:
            is_link_tree = any("build" + os.sep + "__editable__" in read(pth) for pth in files_of(info, ".pth"))
            yield info, moved(origin), direct["dir_info"].get("editable") and not is_link_tree
        elif name in GIVEN["projects"]:
            yield info, GIVEN["projects"][name], False


def recorded(info):
    return [line.rsplit(",", 2)[0].strip('"') for line in read(join(info, "RECORD")).splitlines()]


def files_of(info, ending):
    return [join(dirname(info), path) for path in recorded(info) if path.endswith(ending)]


def source_root(project):
    roots = [join(project, name) for name in ("src", "lib", "python")]
    return next((root for root in roots if matching(root, "*.py") or matching(root, join("*", "*.py"))), project)


def holds_compiled(folder):
    """Whether an extension lies in the folder, or in a package under it."""
    packages = [dirname(path) for path in matching(folder, join("*", "__init__.py"))]
    return any(path.endswith(COMPILED) for path in matching(folder, "*")) or any(map(holds_compiled, packages))


def take_over(info, project, is_linked, stand_ins):
    """Hides the lender's copy of a project, and says whether the workspace's source can stand in for it."""
    root = source_root(project)
    theirs = join(CHECKOUT, os.path.relpath(root, WORKSPACE))
    # A build writes the version into the package, where git ignores it.
    for version in matching(theirs, join("*", "*version*.py")):
        if not exists(moved(version)) and re.search(r"generated|version control", read(version, 500), re.I):
            write(join(stand_ins, "versions", basename(dirname(version)) + "." + basename(version)), read(version))
    if is_linked:
        return not files_of(info, COMPILED) and not any(map(holds_compiled, [theirs, *matching(theirs, join("*", ""))]))
    names = [match.group(1) for match in (re.match(r"(\w+)(?:/__init__)?\.py$", path) for path in recorded(info)) if match]
    names = [name for name in names if not name.startswith("_")]
    for name in names:
        write(join(stand_ins, name + ".py"), "raise ModuleNotFoundError('No module named %r' % __name__, name=__name__)\n")
    is_here = all(exists(join(root, name)) or exists(join(root, name + ".py")) for name in names)
    return is_here and not files_of(info, COMPILED)


# Last in line, so that it answers only for a module that the workspace lacks.
VERSIONS = """import importlib.util, os, sys
class Versions:
    @staticmethod
    def find_spec(name, path=None, target=None):
        file = os.path.join(os.path.dirname(__file__), "versions", name + ".py")
        return importlib.util.spec_from_file_location(name, file) if os.path.isfile(file) else None
sys.meta_path.append(Versions)
"""


def bundled_pip():
    if importlib.util.find_spec("pip"):
        return []
    folders = [sysconfig.get_config_var("WHEEL_PKG_DIR"), join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")]
    return [wheel for folder in folders if folder for wheel in matching(folder, "pip-*.whl")][:1]


def lend_packages():
    own_site = (matching(FOLDER, join("lib", "*", "site-packages")) or [join(FOLDER, "Lib", "site-packages")])[0]
    stand_ins = join(FOLDER, "stand-ins")
    projects = list(installed_projects())
    unbuilt = [project for info, project, is_linked in projects if not take_over(info, project, is_linked, stand_ins)]
    roots = [source_root(project) for _, project, is_linked in projects if not is_linked]
    lines = [*roots, stand_ins, *LENT, *bundled_pip()]
    for lent in LENT:
        lines += [line for pth in matching(lent, "*.pth") for line in lines_of(pth, own_site)]
        # `setup.py develop` leaves the project's metadata in the checkout.
        for source in (read(link).split("\n")[0] for link in matching(lent, "*.egg-link")):
            for info in matching(source, "*.egg-info") if moved(source) != source else []:
                shutil.copytree(info, join(own_site, basename(info)))
    if isdir(join(stand_ins, "versions")):
        write(join(stand_ins, "_tillgreen_versions.py"), VERSIONS)
        lines.append("import _tillgreen_versions")
    # Its name sorts last, so that what is installed here comes before what is lent.
    write(join(own_site, "zz-tillgreen.pth"), "\n".join(lines) + "\n")
    absent = [folder for folder in GIVEN["projects"].values() if folder not in [project for _, project, _ in projects]]
    return {"unbuilt": unbuilt, "absent": absent}


def write_launcher(name, *command):
    if WINDOWS:
        write(join(BIN, re.sub(r"\.exe$", "", name) + ".cmd"), '@"%s" %%*\n' % '" "'.join(command))
    elif not os.path.lexists(join(BIN, name)):
        write(join(BIN, name), '#!/bin/sh\nexec %s "$@"\n' % " ".join(map(shlex.quote, command)))
        os.chmod(join(BIN, name), 0o755)


def is_our_script(path):
    """Whether it is run by this Python. Where the path is long or has spaces, pip names that on the second line."""
    if WINDOWS:
        return zipfile.is_zipfile(path)
    found = re.match(r"#!(?:/bin/sh\n'''exec' +)? *[\"']?(/[^\n\"']*?/(?:python|pypy)[\d.]*)[\"'\s]", read(path, 1000))
    if not found:
        return False
    # The Python of a tool's own environment, as pipx makes them, is a link to the system's.
    home = dirname(dirname(found.group(1)))
    if isfile(join(home, "pyvenv.cfg")):
        return realpath(home) == realpath(sys.prefix)
    return realpath(found.group(1)) == realpath(sys.executable)


def lend_programs():
    write(join(FOLDER, "run-pip.py"), PIP)
    for name in ("pip", "pip3", "pip" + VERSION):
        write_launcher(name, PYTHON, join(FOLDER, "run-pip.py"))
    is_virtual = sys.prefix != sys.base_prefix
    folders = [sysconfig.get_path("scripts")]
    if not is_virtual:
        folders = [join(site.getuserbase(), "bin"), *folders, dirname(sys.executable)]
    for path in (path for folder in dict.fromkeys(folders) for path in matching(folder, "*")):
        name = basename(path)
        if not isfile(path) or not os.access(path, os.X_OK) or re.match(r"(?:pip|pythonw?)[\d.]*(?:\.exe)?$|(?:de)?activate", name):
            continue
        is_script = is_our_script(path)
        # A system's programs stay on the PATH. One that comes with a package is looked for here by `python -m`.
        if not is_virtual and not ((is_script or any(isdir(join(lent, name)) for lent in LENT)) and is_in_use(path)):
            continue
        if not is_script:
            write_launcher(name, path)
            continue
        first, _, code = read(path).partition("\n")
        if not WINDOWS and "EASY-INSTALL-DEV-SCRIPT" in code:
            path = join(FOLDER, "scripts", name)
            write(path, first + "\n" + with_moved_paths(code))
        write_launcher(name, PYTHON, path)


def is_in_use(path):
    found = shutil.which(basename(path))
    return found and (realpath(found) == realpath(path) or basename(dirname(found)) == "shims")


venv.create(FOLDER, symlinks=not WINDOWS)
write(join(FOLDER, ".gitignore"), "*\n")
lend_programs()
print(json.dumps(lend_packages()))
