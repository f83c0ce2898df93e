// What `course lab` does on a computer, as a JupyterLab extension: it copies missing lessons to the
// student's files, and has each kernel install the course. It needs no build step.
(() => {
  const NAME = "autograd-course";
  const MANIFEST = "course/site.json";
  const KERNEL = "python";
  const LESSON_LINK = /^- \[.*\]\((.*\.ipynb)\)$/;
  const WARNING =
    "Your work is kept only in this browser. Clearing the browser's data deletes it. To keep a " +
    "copy, run %course backup in a cell, then right-click the zip file and choose Download.";

  let shared, PageConfig, Widget, IKernelSpecs, IServiceWorkerManager;

  async function fetched(path, options) {
    const response = await fetch(PageConfig.getBaseUrl() + path, options);
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response;
  }

  // Returns a function that shows a line above the menus, or takes it away if its text is empty.
  function noticeBoard(shell) {
    const board = new Widget();
    board.id = "course-notices";
    board.node.style.cssText = "font: 13px/24px var(--jp-ui-font-family); color: #212121";
    shell.add(board, "header");
    const lines = {};
    const fit = () => {
      if (!board.isAttached) return;
      const height = [...board.node.children].reduce((sum, line) => sum + line.offsetHeight, 0);
      board.parent.node.style.minHeight = `${height}px`;
      board.parent.parent.fit();
    };
    const sizes = new ResizeObserver(() => requestAnimationFrame(fit));
    return (subject, colour, text) => {
      const line = (lines[subject] ??= board.node.appendChild(document.createElement("div")));
      line.style.cssText = `padding: 0 12px; background: ${colour}`;
      line.textContent = text;
      sizes.observe(line);
    };
  }

  const stored = (contents, path, content = false) =>
    contents.get(path, { content }).catch((error) => {
      // Any other error must not pass for a missing file, which would then be written over.
      if (error.response?.status !== 404) throw error;
    });

  async function makeFolders(contents, path) {
    const parts = path.split("/").slice(0, -1);
    for (let depth = 1; depth <= parts.length; depth++) {
      const folder = parts.slice(0, depth).join("/");
      if (!(await stored(contents, folder))) {
        await contents.rename((await contents.newUntitled({ type: "directory" })).path, folder);
      }
    }
  }

  // A file that is there already is the student's work. Returns the paths of the new ones.
  async function copyMissing(contents, files) {
    const missing = [];
    for (const file of files) if (!(await stored(contents, file.path))) missing.push(file);
    const models = await Promise.all(missing.map(modelOf));
    for (const [at, { path }] of missing.entries()) {
      await makeFolders(contents, path);
      await contents.save(path, models[at]);
    }
    return missing.map((file) => file.path);
  }

  async function modelOf(file) {
    const response = await fetched(file.url);
    if (file.path.endsWith(".ipynb")) {
      return { type: "notebook", format: "json", content: await response.json() };
    }
    const bytes = new Uint8Array(await response.arrayBuffer());
    const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    return { type: "file", format: "base64", content: btoa(binary) };
  }

  // Add each new lesson's link to the start page, after the link that it follows on today's page.
  async function linkNewLessons(contents, site, added) {
    const linesOf = (cell) => [cell.source].flat().join("").split("\n");
    const todays = (await modelOf(site.files.find((file) => file.path === site.startPage))).content;
    const links = linesOf(todays.cells[0]).filter((line) => LESSON_LINK.test(line));
    const page = await contents.get(site.startPage, { content: true, format: "json" });
    const cell = page.content.cells.find((each) => linesOf(each).some((it) => links.includes(it)));
    if (!cell) return;
    const lines = linesOf(cell);
    for (const [at, link] of links.entries()) {
      const before = lines.indexOf(links[at - 1]);
      if (added.includes(link.match(LESSON_LINK)[1]) && before >= 0 && !lines.includes(link)) {
        lines.splice(before + 1, 0, link);
      }
    }
    cell.source = lines.join("\n");
    await contents.save(site.startPage, page);
  }

  async function isOutdated(contents, file) {
    const isNotebook = file.path.endsWith(".ipynb");
    if (isNotebook && !file.edition) return false;
    const { content, format } = await contents.get(file.path, {
      content: true,
      format: isNotebook ? "json" : undefined,
    });
    if (isNotebook) return content.metadata.autograd_course?.edition !== file.edition;
    const bytes =
      format === "base64"
        ? Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))
        : new TextEncoder().encode(content);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") !== file.sha256;
  }

  async function offerUpdate(contents, site, tell) {
    const due = [];
    for (const file of site.files) {
      // A damaged or deleted file is for JupyterLab to report.
      if (await isOutdated(contents, file).catch(() => false)) due.push(file.path);
    }
    const offer =
      `There is a newer ${due.join(", ")}. Run %course update in a cell of ${site.startPage}: ` +
      "it keeps your answers, and your old copy.";
    tell("update", "#cfe2f7", due.length ? offer : "");
  }

  const openFiles = (app) => [...app.shell.widgets("main")].flatMap((each) => each.context ?? []);

  // A save that starts during another takes that one's write for a stranger's, and asks what to do.
  function saveInTurns(_, file) {
    const save = file.save.bind(file);
    let last = Promise.resolve();
    file.save = () => (last = last.then(save, save));
  }

  // The checks and the commands read files, so whatever is on screen is saved before a cell runs.
  const saveAll = (app) =>
    Promise.allSettled(openFiles(app).map((file) => file.model.dirty && file.save()));

  // Returns a function to call after a cell has run, for the notebooks that Python has written.
  function followWrites(app) {
    const { contents } = app.serviceManager;
    const written = new Set();
    contents.fileChanged.connect((_, { newValue }) => {
      if (newValue?.path?.endsWith(".ipynb")) written.add(newValue.path);
    });
    async function settle(path, running) {
      let model = await contents.get(path, { content: false });
      if (model.format !== "json") {
        // Python stores it as bytes, of which Download would make a file that nothing can open.
        const notebook = await contents.get(path, { content: true, format: "json" });
        model = await contents.save(path, notebook);
      }
      // A tab with the old text would write it back.
      const tab = path !== running && openFiles(app).find((each) => each.path === path);
      if (tab && !tab.model.dirty && tab.contentsModel.last_modified !== model.last_modified) {
        await tab.revert();
      }
    }
    return (running) => {
      const paths = [...written];
      written.clear();
      return Promise.allSettled(paths.map((path) => settle(path, running)));
    };
  }

  // Python reaches the student's files through the service worker, if that is ready in time.
  async function driveReady(serviceWorker) {
    if (!navigator.serviceWorker) return;
    await serviceWorker.ready.then(() => navigator.serviceWorker.ready).catch(() => {});
  }

  function prepareKernels(app, kernelSpecs, serviceWorker, loading, tell) {
    const { contents, sessions } = app.serviceManager;
    const create = kernelSpecs.factories.get(KERNEL);
    const settleWrites = followWrites(app);
    kernelSpecs.factories.set(KERNEL, async (options) => {
      await driveReady(serviceWorker);
      const kernel = await create(options);
      const execute = kernel.executeRequest.bind(kernel);
      const notebook = () =>
        [...sessions.running()].find((each) => each.kernel?.id === kernel.id)?.path ?? "";
      const started = Promise.all([loading, kernel.ready]).then(async ([{ site, library }]) => {
        const facts = [library, site.packages, notebook()].map((each) => JSON.stringify(each));
        const define = `exec(${JSON.stringify(site.startup)}, startup := {})`;
        await execute({ code: `${define}\nawait startup["start"](${facts.join(", ")})` });
        return site;
      });
      started.catch((error) => kernel.isDisposed || tellOfFailure(tell, "Python", error));
      kernel.executeRequest = async (content) => {
        const [site] = await Promise.all([started, saveAll(app)]);
        const reply = await execute(content);
        await settleWrites(notebook());
        if (content.code.includes("%course")) await offerUpdate(contents, site, tell);
        return reply;
      };
      return kernel;
    });
  }

  function tellOfFailure(tell, what, error) {
    console.error(error);
    tell("failure", "#f8d0d0", `${what} did not load. Check your connection, and reload the page.`);
  }

  async function activate(app, kernelSpecs, serviceWorker) {
    const { contents } = app.serviceManager;
    const tell = noticeBoard(app.shell);
    tell("warning", "#fff3cd", WARNING);
    for (const kind of ["Notebook", "Editor"]) {
      app.docRegistry.addWidgetExtension(kind, { createNew: saveInTurns });
    }
    const manifest = fetched(MANIFEST, { cache: "no-cache" }).then((response) => response.json());
    // The page holds on to the library, for a kernel that starts after the site was rebuilt.
    const loading = manifest.then(async (site) => {
      const library = await (await fetched(site.library)).blob();
      return { site, library: URL.createObjectURL(library) };
    });
    // By now the kernel's own extension has registered it, and no notebook is open yet.
    app.started.then(() => prepareKernels(app, kernelSpecs, serviceWorker, loading, tell));
    try {
      const site = await manifest;
      const added = await copyMissing(contents, site.files);
      if (added.length && !added.includes(site.startPage)) {
        await linkNewLessons(contents, site, added).catch(console.warn);
        tell("news", "#d5efd0", `New in your files: ${added.join(", ")}.`);
      }
      await offerUpdate(contents, site, tell);
      const isLinked = new URLSearchParams(location.search).has("path");
      app.restored.then(() => {
        if (!isLinked && !openFiles(app).length) {
          app.commands.execute("docmanager:open", { path: site.startPage });
        }
      });
    } catch (error) {
      tellOfFailure(tell, "The course", error);
    }
    // Without this, a browser that is short of room may delete a site's data unasked.
    navigator.storage?.persist?.();
  }

  async function load(name) {
    const [module] = Object.values(shared[name]);
    return (await module.get())();
  }

  // The container that JupyterLite expects of a prebuilt extension.
  (window._JUPYTERLAB ??= {})[NAME] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      // A forced reload goes round the service worker, and an ordinary one brings it back.
      const workers = navigator.serviceWorker;
      const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
      if (isReload && workers && !workers.controller && (await workers.getRegistration())?.active) {
        location.replace(location.pathname + location.search);
      }
      ({ PageConfig } = await load("@jupyterlab/coreutils"));
      ({ Widget } = await load("@lumino/widgets"));
      ({ IKernelSpecs } = await load("@jupyterlite/services"));
      ({ IServiceWorkerManager } = await load("@jupyterlite/apputils"));
      const requires = [IKernelSpecs, IServiceWorkerManager];
      return () => ({ id: `${NAME}:site`, autoStart: true, requires, activate });
    },
  };
})();
