// A bridge carries a view's requests to its widget in the kernel. The page keeps each bridge under the widget's key,
// so that a view which was drawn from a stored output finds the kernel if that still lives.

const CHECK_MILLISECONDS = 250;

/** @type {Map<string, {ask: Function, show: Function}>} */
export const bridges = (globalThis.mrlabBridges ??= new Map());

/** Return a function that sends a request to the widget. It gives the answer, or undefined if the kernel has lost the widget. */
export function connect(widget) {
  const pending = new Map();
  let closed = false;
  widget.on("msg:custom", ({ id, answer }) => pending.get(id)?.(answer));
  widget.on("comm_live_update comm:close", () => (closed = true));

  /** No event tells of a shutdown, a crash or a server that has stopped, so JupyterLab's connection is asked. */
  function reachable() {
    if (closed) return false;
    if (!globalThis._JUPYTERLAB) return true;
    const kernel = widget.widget_manager.kernel;
    return kernel?.connectionStatus === "connected" && kernel.hasComm(widget.get("key"));
  }

  return async (request) => {
    if (!reachable()) return undefined;
    const id = Math.random(); // other pages get the answers too
    let watch;
    const answer = await new Promise((resolve) => {
      pending.set(id, resolve);
      watch = setInterval(() => reachable() || resolve(undefined), CHECK_MILLISECONDS);
      // A kernel that was restarted from another page takes the request and says nothing.
      const status = ({ content }) => content.execution_state === "idle" && setTimeout(resolve, CHECK_MILLISECONDS);
      widget.send({ id, request }, { iopub: { status } });
    }).catch(() => undefined);
    clearInterval(watch);
    pending.delete(id);
    return answer;
  };
}
