"""Real JupyterLab in real Chromium, for the browser tests and benchmarks."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil

WAIT_MS = 90_000
VIEWPORT = {"width": 1280, "height": 1100}
# Playwright's own polling draws sixty frames a second.
_POLL_MS = 100

_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"theme": "JupyterLab Light"},
    "docmanager-extension/plugin": {"autosave": False},
    # Cells that are out of sight stay in the page, where a test can find them.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "codemirror-extension/plugin": {"defaultConfig": {"cursorBlinkRate": 0}},
}
# Parts of JupyterLab that no view touches, and that every page load would start.
_UNUSED = (
    "audio cell-toolbar celltags console csvviewer debugger extensionmanager fileeditor help htmlviewer hub "
    "imageviewer inspector logconsole lsp markdownviewer mermaid metadataform pdf pluginmanager running settingeditor "
    "statusbar terminal theme-dark-high-contrast toc vega5 video workspaces"
)
# These draw something anew each time that the kernel turns busy or idle.
_RESTLESS = ("application-extension:faviconbusy", "notebook-extension:execution-indicator")
_STILL = "*, ::before, ::after { animation: none !important; transition: none !important; }"
_PANEL = "jupyterapp.shell.currentWidget"
# Importing the workbench first spares the server seconds of its start (see core/startup.py).
_SERVER = "import gc, workbench; gc.set_threshold(100_000); from jupyterlab.labapp import main; main()"
# As good as a new kernel, with its imports done.
_START_AFRESH = """
import gc, os, sys
for found in [each for each in gc.get_objects() if type(each).__name__ == "Workbench"]:
    found.close()
if "ipywidgets" in sys.modules:
    sys.modules["ipywidgets"].Widget.close_all()
for name in [name for name in vars(get_ipython()) if name.startswith("_workbench")]:
    delattr(get_ipython(), name)
first = vars(sys).setdefault("first_environment", dict(os.environ))
os.environ.clear()
os.environ.update(first)
get_ipython().reset(new_session=False)
"""
_LATE = "[anywidget] Failed to initialize model."


@dataclass
class Server:
    url: str
    token: str
    root: Path


def out_of_sight(locator):
    """The start of each text that lies beyond the element's edge, or is crushed to a few letters a line."""
    return locator.evaluate(
        """root => {
            const edge = Math.min(root.getBoundingClientRect().right, innerWidth) + 1, found = [];
            const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = document.createRange();
            while (texts.nextNode()) {
                const node = texts.currentNode, text = node.data.trim(), parent = node.parentElement;
                if (!text || !parent.checkVisibility() || parent.closest("svg, option, .wb-unseen-label")) continue;
                range.selectNode(node);
                const box = range.getBoundingClientRect(), lines = range.getClientRects().length;
                let cut = parent;
                while (cut !== root && getComputedStyle(cut).textOverflow !== "ellipsis") cut = cut.parentElement;
                const right = cut === root ? box.right : cut.getBoundingClientRect().right;
                if (right > edge || (lines > 3 && box.width < 70)) found.push(text.slice(0, 40));
            }
            return found;
        }"""
    )


def unlabelled(locator):
    """The controls that a screen reader would find no name for."""
    return re.findall(
        r"- (?:button|textbox|searchbox|combobox|listbox|checkbox|slider)(?![^\n:]*\").*", locator.aria_snapshot()
    )


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@contextmanager
def jupyter_lab(folder):
    """JupyterLab on a free loopback port, with its home and settings under ``folder``."""
    root, runtime, token = folder / "work", folder / "runtime", secrets.token_hex(16)
    root.mkdir()
    for name, values in _SETTINGS.items():
        path = folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    (folder / ".ipython" / "profile_default").mkdir(parents=True)
    (folder / ".ipython" / "profile_default" / "ipython_config.py").write_text("import gc; gc.set_threshold(100_000)")
    (folder / "config" / "labconfig").mkdir(parents=True)
    disabled = {f"@jupyterlab/{name}-extension": True for name in _UNUSED.split()}
    disabled |= {f"@jupyterlab/{name}": True for name in _RESTLESS}
    page_config = {"disabledExtensions": disabled, "buildCheck": False, "buildAvailable": False}
    (folder / "config" / "labconfig" / "page_config.json").write_text(json.dumps(page_config))
    environment = {
        **{name: value for name, value in os.environ.items() if name != "WORKBENCH_HOME"},
        "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")),
        "HOME": str(folder),
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "JUPYTER_TOKEN": token,
    }
    command = [sys.executable, "-c", _SERVER, "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command += ["--ServerApp.jpserver_extensions=jupyter_lsp=False"]
    with (folder / "lab.log").open("w") as log:
        process = subprocess.Popen(command, cwd=root, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + WAIT_MS / 1000
        while not (found := [path for path in runtime.glob("jpserver-*.json") if path.read_text().endswith("}")]):
            assert process.poll() is None and time.monotonic() < deadline, (folder / "lab.log").read_text()
            time.sleep(0.1)
        yield Server(json.loads(found[0].read_text())["url"], token, root)
    finally:
        # JupyterLab can hang while it shuts down on a busy machine.
        family = [lab := psutil.Process(process.pid), *lab.children(recursive=True)]
        process.terminate()
        for left in psutil.wait_procs(family, 20)[1]:
            with suppress(psutil.NoSuchProcess):
                left.kill()
        process.wait()


class Lab:
    """The JupyterLab page. ``errors`` holds the uncaught errors of its scripts."""

    def __init__(self, browser, server, scale=1):
        self.root = server.root
        self.errors = []
        self._opened = 0
        #: The kernel that ``reset`` has left for the next notebook.
        self._spare = None
        self.page = browser.new_context(viewport=VIEWPORT, device_scale_factor=scale).new_page()
        self.page.set_default_timeout(WAIT_MS)
        self.page.on("pageerror", lambda error: _LATE in str(error) or self.errors.append(str(error)))
        # Whether a widget misses anywidget's 2 s limit is for a test to choose, not the machine's load.
        self.page.add_init_script(
            "{ const timeout = AbortSignal.timeout.bind(AbortSignal);"
            f" AbortSignal.timeout = (ms) => timeout(ms === 2000 ? window.loadLimit ?? {WAIT_MS} : ms);"
            " const later = setTimeout;"
            " window.setTimeout = (run, ms, ...more) => later(run, ms === 600 ? window.restMs ?? ms : ms, ...more); }"
        )
        self.page.goto(f"{server.url}lab?token={server.token}")
        self.wait_until_started()

    def wait_until_started(self):
        self.page.wait_for_function("!!window.jupyterapp", polling=_POLL_MS)
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")

    def spare_the_processor(self):
        """Draw no bar that tests do not use, and no transition. Each costs some frames on every click."""
        bars = ".jp-NotebookPanel-toolbar, .lm-DockPanel-tabBar { visibility: hidden; }"
        add = f"document.head.insertAdjacentHTML('beforeend', '<style>{bars} {_STILL}</style>')"
        self.page.add_init_script(f"addEventListener('DOMContentLoaded', () => {add})")
        self.page.evaluate(add)

    def make_widgets_late(self, late=True):
        """Until the next ``reset``, every widget misses anywidget's limit for loading, as on a busy machine."""
        self.page.evaluate("limit => void (window.loadLimit = limit)", 0 if late else None)

    @contextmanager
    def throttled(self, times):
        """The browser's processor is this much slower, and widgets are late."""
        session = self.page.context.new_cdp_session(self.page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": times})
        self.make_widgets_late()
        try:
            yield
        finally:
            self.make_widgets_late(False)
            session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
            session.detach()

    @contextmanager
    def short_rests(self):
        """Buttons hardly rest after a click, which saves a second on each and leaves a double click less to stop it."""
        self.page.evaluate("window.restMs = 20")
        try:
            yield
        finally:
            self.page.evaluate("window.restMs = null")

    def until(self, condition):
        deadline = time.monotonic() + WAIT_MS / 1000
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(_POLL_MS)

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})", [name, arguments]
        )

    def new(self, *sources):
        """Open a notebook of these code cells, in a folder of its own."""
        return self._open_new(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text) for text in sources]))

    def open(self, path):
        """Open a copy of a notebook file."""
        return self._open_new(nbformat.read(path, 4))

    def _open_new(self, content):
        self._opened += 1
        path = self.root / str(self._opened) / "notebook.ipynb"
        path.parent.mkdir()
        content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(content, path)
        kernel, self._spare = self._spare, None
        return Notebook(self, path, kernel)

    def theme(self, name):
        """Switch to ``light`` or ``dark``."""
        light = json.dumps(name == "light")
        if self.page.locator("body").get_attribute("data-jp-theme-light") != light:
            self.command("apputils:change-theme", theme=f"JupyterLab {name.title()}")
            self.page.wait_for_selector(f'body[data-jp-theme-light="{light}"]', state="attached")
            self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def screenshots(self, locator, stem):
        """Save ``STEM-light.png`` and ``STEM-dark.png``."""
        for name in ("dark", "light"):
            self.theme(name)
            locator.screenshot(path=f"{stem}-{name}.png")

    def close_notebooks(self, keep=None):
        """End their kernels too, but for the one with this id."""
        self.page.evaluate(
            """async keep => {
                for (const widget of [...jupyterapp.shell.widgets("main")]) if (widget.context) widget.dispose();
                const { sessions } = jupyterapp.serviceManager;
                await sessions.refreshRunning();
                for (const { id, kernel } of [...sessions.running()])
                    if (kernel && kernel.id !== keep) await sessions.shutdown(id).catch(() => {});
            }""",
            keep,
        )

    def reset(self):
        self.put_away()
        self.theme("light")
        self.page.set_viewport_size(VIEWPORT)
        self.page.evaluate("window.loadLimit = null, jupyterapp.shell.collapseLeft()")
        self.errors.clear()

    def put_away(self):
        """Close the notebooks. An idle kernel is cleared and kept for the next, since its imports take seconds."""
        self._spare = self._spare or self.page.evaluate(
            f"""async code => {{
                const kernel = {_PANEL}?.sessionContext?.session?.kernel;
                if (!kernel) return null;
                const cleared = kernel.requestExecute({{code, silent: true}}).done;
                const reply = await Promise.race([cleared, new Promise((end) => setTimeout(end, 30_000))]);
                return reply?.content.status === "ok" ? kernel.id : null;
            }}""",
            _START_AFRESH,
        )
        self.close_notebooks(keep=self._spare)


class Notebook:
    """An open notebook with a running kernel. Cells are numbered from 0, Markdown included."""

    def __init__(self, lab, path, kernel=None):
        self.lab, self.page, self.path = lab, lab.page, path
        reused = {"kernel": {"id": kernel}} if kernel else {}
        lab.command("docmanager:open", path=path.relative_to(lab.root).as_posix(), **reused)
        self.page.wait_for_function(f"{_PANEL}.sessionContext?.session?.kernel?.status === 'idle'", polling=_POLL_MS)
        self.evaluate(f"__import__('os').chdir({str(path.parent)!r})")

    def cell(self, index):
        return self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell").nth(index)

    def output(self, index):
        """All that a cell shows. A live widget's static form is in it too, hidden."""
        return self.cell(index).locator(".jp-OutputArea").first

    def widget(self, index):
        """The live widget in a cell."""
        return self.cell(index).locator("wb-live")

    def start(self, index):
        """Run a cell and return at once. ``finish`` waits for it."""
        self.page.evaluate(
            f"""index => {{
                {_PANEL}.content.activeCellIndex = index;
                window.running = jupyterapp.commands.execute("notebook:run-cell");
            }}""",
            index,
        )

    def send(self, code):
        """Run code with no cell, and return at once."""
        kernel = f"{_PANEL}.sessionContext.session.kernel"
        self.page.evaluate(f"code => void {kernel}.requestExecute({{code, silent: true}})", code)

    def finish(self):
        self.page.evaluate("window.running.then(() => {})")

    def run(self, *indexes):
        """Run these cells, or all of them, and fail at the first that raises."""
        for index in indexes or range(self.page.evaluate(f"{_PANEL}.model.cells.length")):
            self.start(index)
            self.finish()
            outputs = f"{_PANEL}.model.cells.get({index}).outputs?.toJSON()"
            traceback = self.page.evaluate(f"{outputs}.find(output => output.output_type === 'error')?.traceback")
            assert not traceback, re.sub(r"\x1b\[[\d;]*m", "", "\n".join(traceback))[-3000:]
        return self

    def evaluate(self, expression):
        """The JSON value of a Python expression in the kernel."""
        reply = self.page.evaluate(
            f"""async value => (await {_PANEL}.sessionContext.session.kernel
                .requestExecute({{code: "", silent: true, user_expressions: {{value}}}})
                .done).content.user_expressions.value""",
            f"__import__('json').dumps({expression}, default=str).encode().hex()",
        )
        assert reply["status"] == "ok", reply
        return json.loads(bytes.fromhex(reply["data"]["text/plain"].strip("'")))

    def expect_value(self, expression, wanted):
        """For what the page shows at once, and tells the kernel a moment later."""
        deadline = time.monotonic() + WAIT_MS / 1000
        while (found := self.evaluate(expression)) != wanted:
            assert time.monotonic() < deadline, found
            self.page.wait_for_timeout(_POLL_MS)

    def save(self):
        """Save, and return what was saved."""
        self.page.evaluate(f"{_PANEL}.context.save()")
        return nbformat.read(self.path, 4)

    def reload(self):
        """Save, and load the page again while the kernel goes on."""
        self.save()
        self.page.reload()
        self.lab.wait_until_started()
        self.lab.command("docmanager:open", path=self.path.relative_to(self.lab.root).as_posix())

    def export_html(self):
        """File > Save and Export Notebook As > HTML, with its defaults. Returns the file."""
        for item in ("File", "Save and Export Notebook As", "HTML"):
            self.page.locator(".lm-MenuBar, .lm-Menu").get_by_text(re.compile(f"^{item}…?$")).click()
        with self.page.expect_download() as download:
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        download.value.save_as(exported := self.path.with_suffix(".html"))
        return exported

    def reopen(self, *, reload=True):
        """Save and close, and open a copy of the notebook with no kernel; in a fresh page, as on the next day."""
        self.save()
        self.path = shutil.copy(self.path, self.path.with_stem("reopened"))
        self.lab.put_away()
        if reload:
            # Or JupyterLab would bring back the notebook that was just closed.
            self.page.goto(self.page.url.partition("/lab")[0] + "/lab?reset")
            self.lab.wait_until_started()
        path = self.path.relative_to(self.lab.root).as_posix()
        self.lab.command("docmanager:open", path=path, kernelPreference={"shouldStart": False, "canStart": False})


class Tab:
    """An HTML file opened offline. ``requests`` holds what it asked the network for, ``errors`` its console errors."""

    def __init__(self, browser, path, *, scripts=True, dark=False):
        self.requests, self.errors = [], []
        scheme = "dark" if dark else "light"
        context = browser.new_context(viewport=VIEWPORT, offline=True, java_script_enabled=scripts, color_scheme=scheme)
        self.page = context.new_page()
        self.page.set_default_timeout(WAIT_MS)
        self.page.on("request", lambda sent: sent.url.startswith("http") and self.requests.append(sent.url))
        self.page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(Path(path).resolve().as_uri())
