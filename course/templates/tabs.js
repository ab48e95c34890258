// When a notebook is replaced, damaged or deleted on disk, its tab may hold the only good version.
// The tab saves that as NAME_unsaved_ID.ipynb, unless a file holds it, and then loads the new file.
// No command can do this for the tab. course/teaching/extension.py installs this in JupyterLab.
{
  const NAME = "beat-the-baseline";
  const POLL_INTERVAL_MS = 10_000;
  const MIN_CHECK_INTERVAL_MS = 1000;
  const MAX_HISTORY_LENGTH = 20;

  const getDirectory = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
  const removeSuffix = (path) => path.replace(/\.\w+$/, "");
  const isNotebookTab = ({ context }) => context?.isReady && context.model.cells;
  const isReadable = (file) => file?.content?.cells?.every((c) => typeof c.source === "string");
  const isPaired = (notebook) => Boolean(notebook.metadata.jupytext?.formats);
  const getStamp = (notebook) => notebook.metadata.beat_the_baseline?.began_as;
  const getCells = (notebook) => notebook.cells.filter(({ source }) => source.trim());

  /** Return the cells' text and outputs as a string that is the same for a tab and for its file. */
  function serializeCells(notebook) {
    const fields = ["cell_type", "source", "outputs", "attachments"];
    const cells = getCells(notebook).map((cell) => fields.map((field) => cell[field]));
    return JSON.stringify(cells, (_, value) =>
      value?.constructor === Object ? Object.keys(value).sort().map((k) => [k, value[k]]) : value,
    );
  }

  /** Whether a lesson has the text that it began with: see `fingerprint` in teaching/saved.py. */
  async function isUneditedLesson(notebook) {
    if (!crypto.subtle) return false; // a browser hashes only on localhost and over HTTPS
    const cells = getCells(notebook).map((c) => `["${c.cell_type}", ${JSON.stringify(c.source)}]`);
    const escape = (character) => `\\u${character.charCodeAt().toString(16).padStart(4, "0")}`;
    const text = `[${cells.join(", ")}]`.replace(/[^ -~]/g, escape);
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
    const hex = new DataView(digest).getBigUint64(0).toString(16).padStart(16, "0");
    return hex === getStamp(notebook);
  }

  // The hashes of a notebook's consecutive saves, which the windows of one browser share. They
  // distinguish another window's save, which continues this tab's version, from an overwrite.
  const readHistory = (path) => JSON.parse(localStorage.getItem(`${NAME}:${path}`)) ?? [];

  function recordSave(path, previousHash, hash) {
    const history = readHistory(path).at(-1) === previousHash ? readHistory(path) : [previousHash];
    const latest = [...history, hash].slice(-MAX_HISTORY_LENGTH);
    localStorage.setItem(`${NAME}:${path}`, JSON.stringify(latest));
  }

  function getLaterHashes(path, hash) {
    const history = readHistory(path);
    return history.includes(hash) ? history.slice(history.lastIndexOf(hash)) : [hash];
  }

  /** Keeps one open notebook, which may have several tabs, in step with its file. */
  class NotebookWatcher {
    #queue = Promise.resolve();
    #checkedSignature = null;
    #isDeletedInFileBrowser = false;

    constructor(app, context, notifyWindows) {
      this.app = app;
      this.context = context;
      this.contents = app.serviceManager.contents;
      // JupyterLab's own flag is also raised by a kernel that starts, so compare the cells.
      this.savedCells = context.model.dirty ? null : this.serializeTab();

      // Synchronizing first spares the "File Changed" dialog, where either answer drops a version.
      const save = context.save.bind(context);
      context.save = () =>
        this.enqueue(async () => {
          await this.synchronize({ isSaving: true }).catch(console.warn);
          const [cells, previousHash] = [this.serializeTab(), context.contentsModel.hash];
          await save();
          this.savedCells = cells;
          this.#isDeletedInFileBrowser = false;
          recordSave(context.path, previousHash, context.contentsModel.hash);
          notifyWindows();
        });

      // Not queued, since that dialog calls it during a save.
      this.revert = context.revert.bind(context);
      context.revert = async () => {
        await this.synchronize().catch(console.warn);
        await this.revert();
        this.savedCells = this.serializeTab();
      };

      const onFileChanged = (_, { type, oldValue }) => {
        const isDeleted = type === "delete" && `${context.path}/`.startsWith(`${oldValue.path}/`);
        this.#isDeletedInFileBrowser ||= isDeleted;
      };
      this.contents.fileChanged.connect(onFileChanged);
      context.disposed.connect(() => this.contents.fileChanged.disconnect(onFileChanged));
    }

    serializeTab() {
      return serializeCells(this.context.model.toJSON());
    }

    /** Run one task at a time, or the tab would mistake its own save for a replacement. */
    enqueue(task) {
      return (this.#queue = this.#queue.then(task, task));
    }

    /** Synchronize only if the directory's `entries` show a new modification time or size. */
    check(entries) {
      const stem = removeSuffix(this.context.path); // includes a script that Jupytext pairs with it
      const signature = entries
        .filter(({ path }) => removeSuffix(path) === stem)
        .map(({ path, last_modified, size }) => [path, last_modified, size])
        .join();
      return this.enqueue(async () => {
        if (signature === this.#checkedSignature || this.context.isDisposed) return;
        await this.synchronize();
        this.#checkedSignature = signature;
      });
    }

    /** Return the file's model, or null if the server finds it absent or unreadable. */
    async fetchFile(path, content) {
      try {
        return await this.contents.get(path, { content, hash: true });
      } catch (error) {
        if ([400, 404, 500].includes(error.response?.status)) return null;
        throw error;
      }
    }

    /** If the file has changed, preserve the tab's version, and load the file if it is readable. */
    async synchronize({ isSaving = false } = {}) {
      const { path, model, contentsModel: known } = this.context;
      const current = await this.fetchFile(path, false);
      // After a rename, JupyterLab has no hash.
      const field = known.hash ? "hash" : "last_modified";
      if (current?.[field] === known[field] || (!current && this.#isDeletedInFileBrowser)) return;
      const file = current && (await this.fetchFile(path, true));
      if (path !== this.context.path) return;
      const replacement = isReadable(file) ? file : null;
      if (!replacement && isSaving) return; // the save puts the tab's version back in its file

      const tabs = [...this.app.shell.widgets("main")].filter((t) => t.context === this.context);
      try {
        for (const { node } of tabs) node.inert = true; // a key pressed now would be in no file
        await this.preserveTab(replacement);
        if (!replacement) return;
        await this.revert();
        model.sharedModel.clearUndoHistory(); // or one undo would bring the old cells back
        this.savedCells = this.serializeTab();
        this.#isDeletedInFileBrowser = model.dirty = false;
      } finally {
        for (const { node } of tabs) node.inert = false;
      }
    }

    /** Save the tab beside its file, unless it holds no work or a file holds that work already. */
    async preserveTab(replacement) {
      const { path, model, contentsModel: known } = this.context;
      const notebook = model.toJSON();
      const cells = serializeCells(notebook);
      const isSaved = cells === this.savedCells;
      if (isSaved && (await isDispensable(notebook, replacement?.content))) return;

      const laterHashes = isSaved && known.hash ? getLaterHashes(path, known.hash) : [];
      const holdsTab = (file) =>
        laterHashes.includes(file?.hash) ||
        (isReadable(file) && serializeCells(file.content) === cells);
      if (holdsTab(replacement)) return;

      const stem = removeSuffix(path);
      const entries = await listDirectory(this.contents, getDirectory(path));
      const isCopy = (entry) =>
        entry.path.startsWith(`${stem}_`) || entry.last_modified === known.last_modified; // moved
      const copies = (entries ?? []).filter((e) => e.path.endsWith(".ipynb") && isCopy(e));
      copies.sort((a, b) => b.last_modified.localeCompare(a.last_modified));
      for (const copy of copies) {
        if (copy.path !== path && holdsTab(await this.fetchFile(copy.path, true))) return;
      }

      // Two windows with the same saved version choose the same name, and otherwise never do.
      // If the directory was deleted, the copy goes into the server's root directory.
      const makePath = (id) =>
        `${entries ? stem : stem.split("/").pop()}_unsaved_${id.slice(0, 6)}.ipynb`;
      let copyPath = isSaved && known.hash && makePath(known.hash);
      if (!copyPath || !entries || copies.some((copy) => copy.path === copyPath)) {
        copyPath = makePath(Math.random().toString(36).slice(2));
      }
      await this.contents.save(copyPath, { type: "notebook", format: "json", content: notebook });
      const cause = replacement ? "changed on disk" : "is damaged or deleted";
      const description = isSaved ? "The version in its tab" : "What you had not saved";
      this.app.commands.execute("apputils:notify", {
        message: `${description} is kept as ${copyPath.split("/").pop()}. The file ${cause}.`,
        type: "info",
        options: { autoClose: 30_000 },
      });
    }
  }

  /** Whether the saved `notebook` may be dropped for `replacement`, which may be undefined. */
  async function isDispensable(notebook, replacement) {
    if (replacement && isPaired(notebook) && isPaired(replacement)) return true; // a script's edit
    if (!(await isUneditedLesson(notebook))) return false;
    const isUpdate = replacement && ![undefined, getStamp(notebook)].includes(getStamp(replacement));
    return isUpdate || notebook.cells.every(({ outputs }) => !outputs?.length);
  }

  /** Return the directory's entries, or null if it does not exist. */
  async function listDirectory(contents, directory) {
    try {
      return (await contents.get(directory, { content: true })).content;
    } catch (error) {
      if (error.response?.status === 404) return null;
      throw error;
    }
  }

  function activate(app) {
    const watchers = new Map();
    const terminals = new WeakSet();
    const missingDirectories = new Set();
    const otherWindows = new BroadcastChannel(NAME);
    const notifyWindows = () => otherWindows.postMessage("check");

    /** Make one request for each directory, whatever the number of its open notebooks. */
    async function checkFiles() {
      const groups = Map.groupBy(watchers.values(), ({ context }) => getDirectory(context.path));
      for (const [directory, group] of groups) {
        if (missingDirectories.has(directory)) continue;
        const entries = await listDirectory(app.serviceManager.contents, directory);
        if (!entries) missingDirectories.add(directory);
        // Not awaited, since a watcher's queue waits for as long as a dialog is open.
        for (const watcher of group) watcher.check(entries ?? []).catch(console.warn);
      }
    }

    let [isCheckRequested, lastCheckTime] = [false, Date.now()];
    function requestCheck() {
      isCheckRequested = true;
      missingDirectories.clear();
    }

    function onTerminalMessage(_, { type, content }) {
      if (type !== "stdout" || !content.join().includes("\n")) return;
      requestCheck(); // a command may have ended
      notifyWindows();
    }

    function attachToTabs() {
      for (const tab of app.shell.widgets("main")) {
        const { context } = tab;
        if (isNotebookTab(tab) && !watchers.has(context)) {
          watchers.set(context, new NotebookWatcher(app, context, notifyWindows));
          context.disposed.connect(() => watchers.delete(context));
        }
        const terminal = tab.content?.session;
        if (terminal?.messageReceived && !terminals.has(terminal)) {
          terminals.add(terminal);
          terminal.messageReceived.connect(onTerminalMessage);
        }
      }
    }

    window.addEventListener("focus", requestCheck);
    document.addEventListener("visibilitychange", requestCheck);
    app.shell.currentChanged?.connect(requestCheck);
    otherWindows.onmessage = requestCheck;
    setInterval(() => {
      attachToTabs();
      const interval = isCheckRequested ? MIN_CHECK_INTERVAL_MS : POLL_INTERVAL_MS;
      // A hidden window makes no request, so that Binder and JupyterHub can tell that it is idle.
      if (document.hidden || Date.now() - lastCheckTime < interval) return;
      [isCheckRequested, lastCheckTime] = [false, Date.now()];
      checkFiles().catch(console.warn);
    }, 200);
  }

  // The form in which JupyterLab loads an extension. This one imports nothing, so needs no build.
  const plugin = { id: `${NAME}:tabs`, autoStart: true, activate };
  (window._JUPYTERLAB ??= {})[NAME] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
}
