"""`course site`: the lessons as a static JupyterLite site, where Python runs in the browser."""
