// Runs the Python script on stdin in Pyodide. browser_python.py starts it.
import { readFileSync } from "node:fs";

const request = JSON.parse(process.argv[2]);
const script = readFileSync(0, "utf8");
const { loadPyodide } = await import(request.pyodide);
const pyodide = await loadPyodide({ env: { COURSE_WORKSPACE: "/drive" } });
pyodide.FS.mkdirTree("/drive");
for (const [inside, root] of Object.entries(request.folders)) {
  pyodide.mountNodeFS(inside, root);
}
try {
  pyodide.runPython(`
import os, sys
os.chdir("/drive")
sys.path += ["/project", "/cache/site"]
sys.argv = ["script", *${JSON.stringify(request.arguments)}]
sys.dont_write_bytecode, sys.pycache_prefix = False, "/cache/bytecode"
`);
  pyodide.runPython(script, { filename: "<script>" });
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
