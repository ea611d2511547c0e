// What JupyterLab asks of an extension's entry, without a bundler.
(window._JUPYTERLAB ??= {}).course = {
  init(shared) {
    this.shared = shared; // JupyterLab's own modules, by name and version
  },
  async get() {
    const [notebook] = Object.values(this.shared["@jupyterlab/notebook"]);
    const { plugin, cellRunner } = await import("../../course/lesson.js");
    const plugins = [plugin, cellRunner((await notebook.get())())];
    return () => plugins;
  },
};
