// JupyterLite's kernel takes this for Pyodide, and gets one with the course already in it.

import { loadPyodide as loadBare } from "./pyodide.mjs";

async function fetchPackages() {
  const response = await fetch(new URL("packages.bin", import.meta.url));
  const plain = response.body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(plain).arrayBuffer());
}

function install({ FS }, bytes, folder) {
  let at = bytes.indexOf(10) + 1;
  for (const [path, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))) {
    const file = `${folder}/${path}`;
    FS.mkdirTree(file.slice(0, file.lastIndexOf("/")));
    FS.writeFile(file, bytes.subarray(at, (at += size)), { canOwn: true });
  }
}

async function start(options) {
  const [pyodide, packages] = await Promise.all([
    loadBare({ env: options?.env ?? {} }),
    fetchPackages(),
  ]);
  install(pyodide, packages, pyodide.runPython("__import__('site').getsitepackages()[0]"));
  pyodide.runPython(`
    import gc, importlib, sys, types
    gc.disable()  # imports leave little garbage, and looking for it is slow
    # IPython would load its terminal, a hundred modules, for a function that cannot work here.
    sys.modules["IPython.terminal.embed"] = types.SimpleNamespace(embed=None)
    importlib.invalidate_caches()
    importlib.import_module("site_kernel").prepare()
  `);
  return pyodide;
}

let started;
export const loadPyodide = (options) => (started ??= start(options));
