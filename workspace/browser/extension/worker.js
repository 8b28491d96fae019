// @ts-check
// Passes the relay's commands on to the tabs that the user has shared, and to no others.

/** @typedef {{id: number, method: string, tab: number, origin: string, params?: Record<string, unknown>}} Command */
/** @typedef {{home: string, dialog?: string, interrupt?: (reason: Error) => void}} Share */

// Nothing here runs a script or reads cookies.
const methods = new Set([
  "Accessibility.getFullAXTree", "DOM.describeNode", "DOM.focus", "DOM.getContentQuads", "DOM.getNodeForLocation", "DOM.scrollIntoViewIfNeeded",
  "Input.dispatchKeyEvent", "Input.dispatchMouseEvent", "Input.insertText",
  "Page.captureScreenshot", "Page.getFrameTree", "Page.getLayoutMetrics", "Page.navigate",
]);

/** @type {Map<number, Share>} */
const shared = new Map();
/** The relay runs only while a tab is shared. @type {chrome.runtime.Port | undefined} */
let relay;

/** @param {number} tabId @param {string} [problem] */
function showState(tabId, problem) {
  const on = shared.has(tabId);
  const title = problem ? `Not shared: ${problem}` : on ? "Shared with freegent. Click to stop" : "";
  // These fail for a tab that has closed.
  void Promise.allSettled([
    chrome.action.setBadgeText({ tabId, text: problem ? "!" : on ? "ON" : "" }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: problem ? "#c5221f" : "#188038" }),
    chrome.action.setTitle({ tabId, title }),
  ]);
}

/** @param {number} tabId */
async function describe(tabId) {
  const target = (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId);
  const url = target?.url || "about:blank";
  return { url, origin: new URL(url).origin, title: target?.title };
}

/** @param {number} tabId */
async function share(tabId) {
  const { origin } = await describe(tabId);
  if (!/^https?:/.test(origin)) throw new Error("only http and https pages can be shared");
  await chrome.debugger.attach({ tabId }, "1.3");
  await chrome.debugger.sendCommand({ tabId }, "Page.enable");
  // Without this, a page in the background takes itself for hidden, and pauses.
  await chrome.debugger.sendCommand({ tabId }, "Emulation.setFocusEmulationEnabled", { enabled: true });
  shared.set(tabId, { home: origin });
  showState(tabId);
  if (!relay) {
    relay = chrome.runtime.connectNative("freegent.relay");
    relay.onMessage.addListener(answer);
    relay.onDisconnect.addListener(() => {
      const problem = `${chrome.runtime.lastError?.message ?? "The relay ended."} Run /browser-setup in freegent`;
      for (const tabId of [...shared.keys()]) unshare(tabId, problem);
    });
  }
}

/** @param {number} tabId @param {string} [problem] */
function unshare(tabId, problem) {
  shared.delete(tabId);
  showState(tabId, problem);
  chrome.debugger.detach({ tabId }).catch(() => {}); // the browser may have done so
  if (shared.size === 0) {
    relay?.disconnect();
    relay = undefined;
  }
}

/**
 * A tab in the background may never be drawn. It is then shown for as long as the screenshot takes.
 * @param {number} tabId @param {Promise<void>} done
 */
async function showIfStuck(tabId, done) {
  /** @param {number} millis */
  const stuckFor = (millis) => Promise.race([done, new Promise((resolve) => setTimeout(resolve, millis, true))]);
  if (!(await stuckFor(4000))) return;
  const [front] = await chrome.tabs.query({ active: true, windowId: (await chrome.tabs.get(tabId)).windowId });
  await chrome.tabs.update(tabId, { active: true });
  await stuckFor(10000);
  if (front?.id !== undefined) await chrome.tabs.update(front.id, { active: true });
}

/** @param {Command} command */
async function run({ method, tab: tabId, origin, params }) {
  if (method === "tabs") {
    return Promise.all([...shared].map(async ([id, { home }]) => (
      { id, home, ...(await describe(id)), loading: (await chrome.tabs.get(id)).status === "loading" })));
  }
  const state = shared.get(tabId);
  if (!state) throw new Error("that tab is not shared");
  if (!methods.has(method)) throw new Error(`${method} is not allowed: reload the extension if freegent was upgraded`);
  const checkOrigin = async () => {
    if ((await describe(tabId)).origin !== origin) throw new Error("the tab has gone to another site: read it again");
  };
  if (state.dialog) throw new Error(state.dialog);
  // Leaving a site touches nothing of it.
  if (method !== "Page.navigate") await checkOrigin();
  const result = await new Promise((resolve, reject) => {
    state.interrupt = reject;
    const done = chrome.debugger.sendCommand({ tabId }, method, params).then(resolve, reject);
    if (method === "Page.captureScreenshot") showIfStuck(tabId, done).catch(reject);
  });
  if (method !== "Page.navigate" && !method.startsWith("Input.")) await checkOrigin();
  return result;
}

/** @param {Command} command @param {chrome.runtime.Port} port */
async function answer(command, port) {
  const { id } = command;
  try {
    port.postMessage({ id, result: await run(command) });
  } catch (error) {
    if (port === relay) port.postMessage({ id, error: /** @type {Error} */ (error).message });
  }
}

chrome.action.onClicked.addListener(({ id }) => {
  if (id === undefined) return;
  if (shared.has(id)) unshare(id);
  else share(id).catch((error) => unshare(id, error.message));
});

// The tab has closed, or the user has pressed Cancel in the browser's own bar.
chrome.debugger.onDetach.addListener(({ tabId }) => tabId === undefined || unshare(tabId));

chrome.debugger.onEvent.addListener(({ tabId }, event) => {
  const state = shared.get(tabId ?? -1);
  if (state && event === "Page.javascriptDialogOpening") {
    state.dialog = "the page has opened a dialog, which only the user can answer";
    state.interrupt?.(new Error(state.dialog));
  } else if (state && event === "Page.javascriptDialogClosed") {
    state.dialog = undefined;
  }
});

// Navigating clears a tab's badge.
chrome.tabs.onUpdated.addListener((tabId) => shared.has(tabId) && showState(tabId));
