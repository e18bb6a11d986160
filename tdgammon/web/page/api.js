// Calls to the server. An error that nobody catches is shown by main.js.

import { button, html, put } from "./dom.js";

export async function call(path, body, signal, method = body === undefined ? "GET" : "POST") {
  const isFile = body instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json" };
  const keepalive = method === "DELETE"; // so that a closing page can still cancel its job
  const response = await fetch(`api/${path}`, { method, headers, signal, keepalive, body: isFile ? body : JSON.stringify(body) })
    .catch(() => {
      signal?.throwIfAborted();
      throw new Error("the server does not answer. Nothing is lost: start it, and try again");
    });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.problem), { status: response.status });
  return answer;
}

/** Rejects if the user has left the page meanwhile. */
export async function sleep(milliseconds, signal) {
  if (milliseconds) await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** Show a job's progress in `box`, and return its last result. Leaving the page cancels it. */
export async function follow(key, label, box, signal, onResult = () => {}) {
  const cancel = () => call(`jobs/${key}`, undefined, undefined, "DELETE");
  const bar = html("progress", { max: 1, value: 0, "aria-label": label });
  const row = html("div", { class: "progress" }, html("span", {}, label), bar, button("Cancel", cancel));
  put(box, row);
  signal.addEventListener("abort", cancel);
  try {
    for (;;) {
      const job = await call(`jobs/${key}`, undefined, signal);
      bar.value = job.progress;
      if (job.result) onResult(job.result);
      if (job.done) return job.result;
      await sleep(200, signal);
    }
  } finally {
    signal.removeEventListener("abort", cancel);
    row.remove();
  }
}
