// Registers a renderer for mrlab's outputs with JupyterLab. Installing copies this file, so it draws nothing
// itself: the drawing code comes from the installed package, through mrlab/views/server.py, and is never stale.
// It is not in a folder named "static", because browsers keep those for a year.
{
  const MIME = "application/vnd.mrlab.view+json";
  const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  const bridges = (globalThis.mrlabBridges ??= new Map()); // by key, as in mrlab/views/js/bridge.js
  let shared;

  /** Show the output's static picture, which is HTML or else an image. */
  function showPicture(host, data, sanitizer) {
    const picture = document.createElement("div");
    picture.className = "jp-RenderedHTMLCommon";
    if (data["text/html"]) picture.innerHTML = sanitizer.sanitize(data["text/html"]);
    else picture.append(Object.assign(new Image(), { src: `data:image/png;base64,${data["image/png"]}`, alt: data["text/plain"] }));
    host.replaceChildren(picture);
  }

  async function createRendererClass() {
    const { Widget } = (await Object.values(shared["@lumino/widgets"])[0].get())();
    return class extends Widget {
      constructor({ sanitizer }) {
        super();
        this.sanitizer = sanitizer;
        this.listening = new AbortController();
      }

      /** Draw the view from the kernel if it lives, or else as it was stored, or else as its picture. */
      async renderModel({ data }) {
        const stored = data[MIME];
        this.listening.abort();
        this.listening = new AbortController();
        const { signal } = this.listening;
        if (!bridges.has(stored.key)) {
          try {
            await (await import(`${baseUrl}mrlab/views.js`)).showStored(this.node, stored);
          } catch (error) {
            console.warn("mrlab shows a view's picture instead.", error);
            showPicture(this.node, data, this.sanitizer);
          }
        }
        // The widget may connect a moment after its output has arrived.
        const connect = () => bridges.get(stored.key)?.show(this.node, stored);
        addEventListener(`mrlab:${stored.key}`, connect, { signal });
        connect();
      }

      dispose() {
        this.listening.abort();
        super.dispose();
      }
    };
  }

  (globalThis._JUPYTERLAB ??= {})["mrlab-views"] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const Renderer = await createRendererClass();
      // An untrusted notebook gets the picture, because the renderer is not marked safe. The rank puts it before the widget's.
      const rendererFactory = { safe: false, mimeTypes: [MIME], createRenderer: (options) => new Renderer(options) };
      return () => ({ __esModule: true, default: { id: "mrlab-views:view", rank: -20, dataType: "json", rendererFactory } });
    },
  };
}
