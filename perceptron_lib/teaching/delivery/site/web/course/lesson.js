// The course's plugin for JupyterLite: the bar above a lesson, and the care of the student's work.

import { isCopy, joinLines, readNotebook, update } from "./edition.js";

const SAVE_AFTER = 400; // milliseconds from a change
const LONG = 5000; // milliseconds, after which a running cell is pointed out
const QUIET = 2000; // milliseconds for which Python rests, before the rest of the course is fetched
const element = (id) => document.getElementById(id);
const published = (path) =>
  fetch(new URL(`../files/${path.split("/").map(encodeURIComponent).join("/")}`, import.meta.url));
const workers = navigator.serviceWorker;

/** Show one of the sentences that the page holds for this place. */
export function say(place, sentence, name) {
  element(place).hidden = false;
  for (const span of element(place).querySelectorAll("[data-say]")) {
    span.hidden = span.dataset.say !== sentence;
    span.querySelector("b")?.replaceChildren(name ?? "");
  }
}

/** A student's copy, with any corrections that its lesson has had since. */
async function upToDate(own, path) {
  const lesson = await published(path)
    .then((response) => response.ok && response.json())
    .catch(() => null);
  const [content, corrected] = lesson ? update(own, lesson) : [own, false];
  if (corrected) say("notice", "corrected");
  return joinLines(content);
}

/** A saved file hides the server's. So take the checks from there, and a lesson's corrections. */
function followCorrections(contents) {
  const get = contents.get.bind(contents);
  contents.get = async (path, options) => {
    const model = await get(path, options);
    if (options?.content && options.type === "notebook") {
      return { ...model, content: await upToDate(model.content, model.path) };
    }
    if (!options?.content || model.name !== "checks.json") return model;
    const response = await published(model.path).catch(() => null);
    // As text, since JavaScript's JSON would turn 1.0 into 1.
    return response?.ok ? { ...model, format: "text", content: await response.text() } : model;
  };
}

function saveAlways(context) {
  let saving = false;
  async function save() {
    if (saving) return;
    saving = true;
    try {
      do {
        await new Promise((resolve) => setTimeout(resolve, SAVE_AFTER));
        if (context.isDisposed) return;
        await context.save();
      } while (context.model.dirty);
    } catch {
      say("notice", "unsaved");
    }
    saving = false;
  }
  context.model.contentChanged.connect(save);
}

/** Two tabs would save over each other, so a lesson moves to the tab that opened it last. */
function keepToOneTab(panel) {
  const tabs = new BroadcastChannel(`${import.meta.url} ${panel.context.path}`);
  tabs.postMessage("opened");
  tabs.onmessage = () => {
    panel.context.sessionContext.shutdown();
    panel.dispose();
    say("notice", "elsewhere");
  };
  panel.disposed.connect(() => tabs.close());
}

/** Without a service worker Python cannot see the lesson's folder. Send it what a check reads. */
async function sendFolder(context) {
  const response = await published(context.path.replace(/[^/]*$/, "checks.json"));
  const checks = response.ok ? [["checks.json", await response.text()]] : [];
  let sent;
  const prepare = (session) => {
    const kernel = session.session?.kernel;
    if (!kernel || Object.hasOwn(kernel, "requestExecute")) return;
    const execute = kernel.requestExecute.bind(kernel);
    kernel.requestExecute = (...request) => {
      const cells = [...context.model.cells].map((cell) => ({
        metadata: cell.metadata,
        source: cell.sharedModel.source,
      }));
      const notebook = JSON.stringify({ cells });
      if (notebook !== sent) {
        const files = JSON.stringify([...checks, [context.contentsModel.name, (sent = notebook)]]);
        execute({ code: `__import__("site_kernel").receive(${files})`, store_history: false });
      }
      return execute(...request);
    };
  };
  context.sessionContext.kernelChanged.connect(prepare);
  context.sessionContext.connectionStatusChanged.connect(() => (sent = null));
  prepare(context.sessionContext);
}

/** An answer in words opens on Enter or a double click, and a tablet has neither. */
function writeOnTap(notebook) {
  notebook.node.addEventListener("click", ({ target }) => {
    const cell = notebook.widgets.find(({ node }) => node.contains(target));
    const isAnswer = cell?.rendered && cell.model.getMetadata("nbgrader")?.solution;
    if (!isAnswer || !target.closest(".jp-MarkdownOutput")) return;
    notebook.activeCellIndex = notebook.widgets.indexOf(cell);
    notebook.mode = "edit";
  });
}

function download({ context }) {
  const { name } = context.contentsModel;
  const content = JSON.stringify(context.model.toJSON(), null, 1);
  const href = URL.createObjectURL(new Blob([content], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  say("notice", "downloaded", name);
}

async function bringBack({ context }, file, contents) {
  const own = await file.text().then(readNotebook).catch(() => null);
  if (!own) return say("notice", "unreadable", file.name);
  const here = context.model.toJSON();
  if (!isCopy(own, here)) return say("notice", "other", file.name);
  const time = new Date().toLocaleString("sv").replaceAll(":", "."); // year first, in local time
  const copy = { type: "notebook", format: "json", content: here };
  const aside = await contents.save(context.path.replace(/\.ipynb$/, ` ${time}.ipynb`), copy);
  // Into the open notebook, which saves itself: a write of our own would race with that.
  context.model.fromJSON(await upToDate(own, context.path));
  context.model.dirty = true; // fromJSON takes it for saved
  say("notice", "opened", aside.name);
}

/** Nothing can interrupt Python in a browser, so a cell that will not stop takes Python with it. */
async function stop({ sessionContext }) {
  if (sessionContext.kernelDisplayStatus !== "busy") return;
  await sessionContext.restartKernel();
  say("notice", "stopped");
}

function showState(current) {
  let timer;
  return () => {
    const session = current()?.sessionContext;
    const status = session?.kernelDisplayStatus;
    const working = status === "idle" || status === "busy";
    clearTimeout(timer);
    element("stop").hidden = true;
    element("open").disabled = element("download").disabled = !session;
    if (session) say("state", working ? "ready" : session.kernelPreference.canStart && "loading");
    if (status === "idle") timer = setTimeout(keepOffline, QUIET);
    if (status !== "busy") return;
    timer = setTimeout(() => {
      say("state", "running");
      element("stop").hidden = false;
    }, LONG);
  };
}

function keepOffline() {
  if (!workers?.controller || workers.onmessage) return;
  navigator.storage.persist?.(); // or a browser that is short of room may delete the work
  workers.onmessage = () => (element("offline").hidden = false);
  workers.controller.postMessage("keep");
}

function activate(app) {
  const { contents } = app.serviceManager;
  const isLesson = (panel) => panel?.context?.isReady && panel.context.model.cells;
  const current = () => [app.shell.currentWidget].find(isLesson);
  const refresh = showState(current);
  const asked = new URLSearchParams(location.search).get("path");
  contents.get(asked).catch(() => say("notice", "missing", asked));
  followCorrections(contents);

  app.docRegistry.addWidgetExtension("Notebook", {
    createNew(panel, context) {
      const session = context.sessionContext;
      if (context.path === "index.ipynb") session.kernelPreference = { canStart: false };
      session.statusChanged.connect(refresh);
      session.connectionStatusChanged.connect(refresh);
      keepToOneTab(panel);
      if (matchMedia("(pointer: coarse)").matches) writeOnTap(panel.content);
      context.ready.then(() => saveAlways(context)).then(refresh);
      if (!workers?.controller) sendFolder(context);
    },
  });
  app.shell.currentChanged.connect(() => {
    refresh();
    const path = app.shell.currentWidget?.context?.path;
    if (path) history.replaceState(null, "", `index.html?path=${encodeURI(path)}`);
  });
  app.commands.commandExecuted.connect((_, { id, result }) => {
    if (id === "docmanager:show-in-file-browser") result.then(() => app.shell.collapseLeft());
    if (id === "notebook:interrupt-kernel") stop(current()); // the Kernel menu runs this too
  });
  app.restored.then(() => {
    app.shell.collapseLeft();
    // The title there renames the file, after which the lesson's link would open a blank copy.
    app.shell.toggleTopInSimpleModeVisibility();
    new ResizeObserver(() => app.shell.update()).observe(app.shell.node);
  });

  element("stop").onclick = () => stop(current());
  element("download").onclick = () => download(current());
  element("open").onclick = () => element("file").click();
  element("close").onclick = () => (element("notice").hidden = true);
  element("file").onchange = ({ target }) => {
    bringBack(current(), target.files[0], contents).catch(() => say("notice", "unsaved"));
    target.value = "";
  };
}

export const plugin = { id: "course:lesson", autoStart: true, activate };

/** Before its session is up, JupyterLab would drop a cell, or start a second Python for it. */
export const cellRunner = ({ INotebookCellExecutor, runCell }) => ({
  id: "course:cell-runner",
  autoStart: true,
  provides: INotebookCellExecutor,
  activate: () => ({
    async runCell(options) {
      if (options.cell.model.type === "code") await options.sessionContext?.ready;
      return runCell(options);
    },
  }),
});
