// The entry editor. The server draws each entry. Steps run one after another, so that keys
// pressed ahead of the server act in the order in which they were pressed.

const [editor, entry, order, said, error] = ["editor", "entry", "order", "said", "error"].map((id) => document.getElementById(id));
const UNREACHABLE = "The server did not answer, so your last step may not be saved. Try it again.";
const SIGNED_OUT = "Not saved: you have been signed out. Reload the page to sign in.";
const FRESH_MS = 60000; // An entry that was fetched ahead is used for this long.

const about = () => entry.querySelector("[data-head]").dataset;
const rows = () => [...entry.querySelectorAll("[data-tail]")];
const chosen = () => entry.querySelector("[aria-current]");
const rowOf = (tail) => rows().find((row) => row.dataset.tail === tail);
const pairKey = (tail) => JSON.stringify([about().head, tail]);
const written = new Map(); // the latest record that this page has made on each pair
const sentences = new Map();

let steps = Promise.resolve();
let failures = 0;
let ahead = null;

// A failure drops the steps behind it, which were meant for another tail or entry.
function enqueue(step) {
  const failuresBefore = failures;
  steps = steps.then(() => failures === failuresBefore && step()).catch((failure) => {
    failures += 1;
    [said.textContent, error.textContent, error.hidden] = ["", failure.message, false];
  });
}

function choose(row) {
  if (!row) return;
  chosen()?.querySelector(".examples")?.remove();
  chosen()?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  if (!document.activeElement.matches("input")) row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
  showExamples(row);
}

async function showExamples(row) {
  const key = pairKey(row.dataset.tail);
  const query = new URLSearchParams({ head: about().head, tail: row.dataset.tail });
  if (!sentences.has(key)) {
    await new Promise((wake) => setTimeout(wake, 120)); // No search for a tail that is only passed.
    if (row !== chosen()) return;
    const reply = await fetch(`${editor.dataset.examples}?${query}`, { redirect: "manual" }).catch(() => null);
    if (!reply?.ok) return;
    sentences.set(key, await reply.text());
  }
  if (row !== chosen() || row.querySelector(".examples")) return;
  row.append(Object.assign(document.createElement("div"), { className: "examples", innerHTML: sentences.get(key) }));
  row.scrollIntoView({ block: "nearest" });
}

const move = (by) => choose(rows()[rows().indexOf(chosen()) + by]);

// Fetch an entry, or post to it. The answer has the entry as it now is, an error, or both.
async function ask(query, fields) {
  const post = fields && { method: "POST", body: new URLSearchParams(fields), headers: { "X-CSRFToken": editor.dataset.token } };
  const address = `${editor.dataset.entry}?${new URLSearchParams({ order: order.value, ...query })}`;
  const reply = await fetch(address, { redirect: "manual", cache: "no-store", signal: AbortSignal.timeout(20000), ...post }).catch(() => null);
  if (reply?.type === "opaqueredirect" || reply?.status === 403) return { error: SIGNED_OUT };
  return (await reply?.json().catch(() => null)) ?? { error: UNREACHABLE };
}

// Fetch the next entry before it is wanted, and again if the progress that it shows has changed.
function fetchAhead() {
  const key = JSON.stringify([about().next, order.value, entry.querySelector("progress").value]);
  if (key === ahead?.key) return;
  ahead = about().next ? { key, head: about().next, answer: ask({ head: about().next }), time: Date.now() } : null;
}

async function exchange(query, fields) {
  const isFetched = !fields && ahead && ahead.head === query.head && Date.now() - ahead.time < FRESH_MS;
  const early = isFetched && (await ahead.answer);
  const answer = early?.html ? early : await ask(query, fields);
  if (answer.html) {
    const tail = fields && (answer.tail ?? chosen()?.dataset.tail);
    entry.innerHTML = answer.html;
    if (!fields) scrollTo(0, 0);
    choose(rowOf(tail) ?? rows()[0]);
    rememberPlace();
    fetchAhead();
  }
  if (answer.error) throw new Error(answer.error);
  [said.textContent, error.hidden] = [answer.said ?? `Entry: ${about().head}`, true];
  return answer;
}

function rememberPlace() {
  history.replaceState(null, "", `?${new URLSearchParams({ order: order.value, head: about().head })}`);
}

// The server is told what was on screen when the key was pressed, not what has arrived since.
function correct(action, word, onSaved) {
  const shown = new Map(rows().map(({ dataset }) => [pairKey(dataset.tail), Number(dataset.version)]));
  enqueue(async () => {
    const tail = word ?? chosen()?.dataset.tail ?? "";
    if (!tail && action !== "undo") return;
    const seen = Math.max(shown.get(pairKey(tail)) ?? 0, written.get(pairKey(tail)) ?? 0);
    const answer = await exchange({ head: about().head, seen }, { action, tail });
    if (answer.version) written.set(pairKey(answer.tail), answer.version);
    if (!["add", "undo", "clear"].includes(action)) move(1);
    onSaved?.();
  });
}

function go(direction) {
  const head = about()[direction];
  if (head) return exchange({ head });
  said.textContent = `This is the ${direction === "next" ? "last" : "first"} entry.`;
}

editor.addEventListener("click", ({ target, detail }) => {
  const { action, go: direction, tail } = target.closest("[data-action], [data-go], [data-tail]")?.dataset ?? {};
  // The second click of a double click would correct the next tail as well.
  if (action && detail < 2) correct(action);
  if (direction) enqueue(() => go(direction));
  if (tail && tail !== chosen()?.dataset.tail) enqueue(() => choose(rowOf(tail)));
});

editor.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const word = form.elements.word.value.trim().normalize();
  form.elements.word.blur();
  if (form.id === "add") return correct("add", word, () => form.elements.word.value.trim().normalize() === word && form.reset());
  enqueue(() => exchange({ head: word }).then(() => form.reset()));
});

order.addEventListener("change", () => enqueue(() => exchange({})));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) return event.key === "Escape" && event.target.blur();
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  // On a keyboard without Latin letters, and for digits, the key's position counts.
  const isLatin = /^[a-z]$/i.test(event.key);
  const name = (isLatin ? event.key : event.code.replace(/^(Key|Digit|Numpad)/, "")).toLowerCase();
  const control = editor.querySelector(`[data-key="${CSS.escape(name)}"]`);
  if (!by && !control) return;
  event.preventDefault();
  if (by) enqueue(() => move(by));
  else if (control.matches("input")) control.focus();
  else if (!event.repeat) control.click();
});

choose(rows()[0]);
rememberPlace();
fetchAhead();
