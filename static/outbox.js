// Answers wait here, in localStorage, until the server says that they are on its disk.
// Each is an item of its own, filed under its annotator's key, so tabs never overwrite each other.

const BATCH = 200;
const TIMEOUT_MS = 10_000;
const SENT = ["pair", "sense", "answer", "ease", "skip", "ms", "guidelines"];
const unstored = new Map(); // what a full or forbidden localStorage would not take

const nameOf = ({ as, kind, pair }) => `headtail:${as}:${kind}:${pair}`;

// An item has `as`, `url`, `pair` and a `kind`: judgment, slip or refusal. The first one stands.
export function put(item) {
  const [name, stamped] = [nameOf(item), { at: Date.now(), ...item }];
  try {
    if (!localStorage.getItem(name)) localStorage.setItem(name, JSON.stringify(stamped));
  } catch {
    unstored.set(name, stamped);
  }
}

export function remove(item) {
  unstored.delete(nameOf(item));
  try {
    localStorage.removeItem(nameOf(item));
  } catch {} // It was never stored.
}

export const isFragile = () => unstored.size > 0;

export function items() {
  const found = [...unstored.values()];
  try {
    for (const name of Object.keys(localStorage)) {
      const item = name.startsWith("headtail:") && JSON.parse(localStorage.getItem(name));
      if (item) found.push(item);
    }
  } catch {} // Storage is forbidden, and all is in `unstored`.
  return found.sort((a, b) => a.at - b.at);
}

export const waiting = () => items().filter((item) => item.kind !== "refusal");

// Fetch with a time limit. Older versions of Safari lack AbortSignal.timeout.
export function request(url, options = {}) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), TIMEOUT_MS);
  return fetch(url, { ...options, signal: controller.signal });
}

async function post(url, body) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const reply = await request(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": token, "Accept-Language": document.documentElement.lang },
    body: JSON.stringify(body),
  });
  const answer = await reply.json().catch(() => null);
  if (Array.isArray(answer?.saved)) return answer;
  // The page renews the CSRF cookie, even for someone who has been signed out.
  if (reply.status === 403) await request(location.href);
  throw new Error(`The server answered ${reply.status}.`);
}

// Whether the server will take this annotator's items only after they consent or sign in.
export const isDeferred = (reply) => reply.state === "consent" || reply.ended === "signed_out";

// Send one annotator's oldest items, and return the server's reply. Throws if none came.
export async function exchange(as, url, asked = {}) {
  const own = waiting().filter((item) => item.as === as);
  const all = own.filter((item) => item.kind === "judgment");
  const judgments = all.slice(0, BATCH);
  // A slip must not arrive before its judgment.
  const slips = all.length > BATCH ? [] : own.filter((item) => item.kind === "slip").slice(0, BATCH);
  const reply = await post(url, {
    as,
    ...asked,
    judgments: judgments.map((item) => Object.fromEntries(SENT.map((field) => [field, item[field]]))),
    slips: slips.map((slip) => slip.pair),
  });
  for (const item of judgments) {
    const refusal = reply.refused.find(({ pair }) => pair === item.pair);
    const slip = slips.some(({ pair }) => pair === item.pair);
    if (refusal && !item.practice && !item.skip) put({ ...item, kind: "refusal", reason: refusal.reason, slip });
    if (refusal || reply.saved.includes(item.pair)) remove(item);
  }
  if (isDeferred(reply)) return reply;
  slips.forEach(remove);
  return { ...reply, slipsSent: slips.map((slip) => slip.pair) };
}

// Send what others left in this browser, each under their own key.
export async function sendLeftovers(except) {
  const owners = new Map(waiting().map(({ as, url }) => [as, url]));
  owners.delete(except);
  for (const [as, url] of owners) await exchange(as, url);
}
