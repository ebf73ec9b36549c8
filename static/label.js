// The labelling page. A key press never waits for the network: the next pairs are already here.
import * as outbox from "./outbox.js";

const WANT = 60;
const POLL_MS = 3000;
const $ = (id) => document.getElementById(id);
const { as, exchange: url } = $("labelling").dataset;
const guide = $("guide");
const buttons = [...$("answers").children];

const answered = new Set(); // confirmed or not
let reply = null; // the server's latest
let queue = [];
let current = null; // the pair on screen, which only an answer replaces
let previous = null; // the pair that Backspace would mark
let feedback = false; // a practice pair is answered, and still shown
let active = null; // whether this is the tab that labels; null until that is known
let failures = 0;

// The answer time runs only while the pair can be seen.
const clock = {
  ms: 0,
  since: null,
  tick() {
    const now = performance.now();
    if (this.since !== null) this.ms += now - this.since;
    this.since = active && !document.hidden && !guide.open ? now : null;
  },
};

const version = () => Number($("guidelines").dataset.version);
const canAnswer = () => active && current && !feedback && !guide.open;

function spell(element, word) {
  const parts = word.split("#");
  if (parts.includes("")) return element.replaceChildren(word);
  const mark = () => Object.assign(document.createElement("span"), { className: "mark", textContent: "#", ariaHidden: "true" });
  element.replaceChildren(...parts.flatMap((part, k) => (k ? [mark(), document.createElement("wbr"), part] : part)));
}

function advance() {
  feedback = false;
  queue = queue.filter((pair) => !answered.has(pair.id));
  current = queue.shift() ?? null;
  spell($("head"), current?.head ?? "");
  spell($("tail"), current?.tail ?? "");
  $("pair").classList.toggle("long", Math.max(current?.head.length, current?.tail.length) > 22);
  clock.tick();
  clock.ms = 0;
}

function viewFor(unsent) {
  if (active === false) return "elsewhere";
  if (current) return feedback ? "feedback" : "pair";
  if (failures || unsent) return "sending";
  if (reply?.error) return "stranger";
  return !reply || reply.state === "open" ? "loading" : reply.state;
}

function render() {
  const items = outbox.items();
  const own = items.filter((item) => item.as === as && item.kind !== "refusal");
  const refused = items.filter((item) => item.kind === "refusal").length;
  const view = viewFor(own.length);
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  $("pair").hidden = !current;
  for (const button of buttons) button.disabled = view !== "pair";
  $("slip").disabled = !active || previous === null;

  if (reply?.pairs) {
    const unsent = own.filter((item) => item.kind === "judgment" && !item.practice).length;
    const [total, done] = [reply.done + reply.remaining, reply.done + Math.min(unsent, reply.remaining)];
    $("count").textContent = current?.practice ? "Practice" : `${done} of ${total}`;
    $("progress").value = total ? done / total : 1;
  }
  $("saving").textContent = own.length ? `${own.length} waiting to be saved` : reply && !refused ? "All saved" : "";
  const kept = outbox.isFragile() ? "Keep this tab open: the browser cannot store your answers." : "Your answers stay in this browser, and are sent when it is back.";
  const trouble = failures > 1 ? `The server cannot be reached. ${kept}` : "";
  if ($("trouble").textContent !== trouble) $("trouble").textContent = trouble;
  $("trouble").hidden = !trouble;
  $("refusals").hidden = !refused;
  $("refusals").firstChild.textContent = `Answers that the server refused: ${refused}.`;
  if (view === "finished" && reply.completion) complete(reply.completion, refused);
}

function complete({ code, url: onward }, refused) {
  $("code").hidden = !code;
  $("code").lastChild.textContent = code;
  if (!onward || !$("onward").hidden) return;
  Object.assign($("onward"), { href: onward, hidden: false });
  // The wait leaves time to mark the last answer as a slip.
  if (!code && !refused) setTimeout(function leave() {
    if (outbox.waiting().some((item) => item.as === as)) setTimeout(leave, 500);
    else location.assign(onward);
  }, 2000);
}

let busy = false;
let again = false;
let timer;

async function sync() {
  clearTimeout(timer);
  again = busy;
  if (busy || !active) return;
  busy = true;
  try {
    for (const item of outbox.items()) if (item.as === as) answered.add(item.pair);
    reply = await outbox.exchange(as, url, WANT);
    failures = 0;
    queue = (reply.pairs ?? []).filter((pair) => pair.id !== current?.id);
    if (active && !current) advance();
    render();
    if (reply.guidelines > version()) await renewGuide();
    await outbox.sendLeftovers(as);
  } catch {
    failures += 1;
  }
  busy = false;
  render();
  if (failures) timer = setTimeout(sync, Math.min(250 * 2 ** failures, POLL_MS));
  else if (again || outbox.waiting().length) timer = setTimeout(sync, again ? 0 : 100);
  else if (!current) timer = setTimeout(sync, reply.state === "finished" || reply.error ? 10 * POLL_MS : POLL_MS);
}

async function renewGuide() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  if (!page.getElementById("guidelines")) return;
  $("guidelines").replaceWith(page.getElementById("guidelines"));
  $("guide-title").textContent = "The guide has changed";
  showGuide();
}

function answer(button) {
  if (!canAnswer()) return;
  clock.tick();
  const { id: pair, head, tail, practice } = current;
  const { sense, ease } = button.dataset;
  const ms = Math.round(clock.ms);
  outbox.put({ as, url, kind: "judgment", pair, head, tail, sense, ease, ms, guidelines: version(), practice: Boolean(practice) });
  answered.add(pair);
  previous = practice ? null : pair;
  $("slipped").textContent = "";
  if (practice) {
    feedback = true;
    $("verdict").textContent = `${sense === practice.sense ? "Yes" : "Not quite"}: this pair is ${practice.sense}.`;
    $("feedback").textContent = practice.feedback;
  } else advance();
  render();
  if (!failures) sync();
}

function slip() {
  if (!active || previous === null || guide.open) return;
  outbox.put({ as, url, kind: "slip", pair: previous });
  previous = null;
  $("slipped").textContent = "Marked. It will not count.";
  render();
  sync();
}

function goOn() {
  advance();
  render();
  sync();
}

function showGuide() {
  if (!guide.open) guide.showModal();
  clock.tick();
}

// One tab labels at a time. The others queue for the lock, and can take it.
let turn;
function claim(steal = false) {
  turn?.abort();
  const mine = (turn = new AbortController());
  const become = (isActive) => {
    [active, reply, queue, previous] = [isActive, null, [], null];
    advance();
    render();
    sync();
  };
  if (!navigator.locks) return become(true);
  const hold = () => new Promise(() => become(true));
  navigator.locks.request(`headtail:${as}`, steal ? { steal } : { signal: mine.signal }, hold).catch(() => {
    if (mine.signal.aborted) return;
    become(false);
    claim();
  });
}

function downloadRefusals() {
  const refused = outbox.items().filter((item) => item.kind === "refusal").map(({ as, url, kind, ...rest }) => rest);
  const file = new Blob([JSON.stringify(refused, null, 1)], { type: "application/json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "refused-answers.json" }).click();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const button = buttons.find((b) => b.dataset.keys.split(" ").includes(event.code));
  const moveOn = event.key === "Enter" && (guide.open ? () => closeGuide() : feedback && goOn);
  const act = button ? () => answer(button) : event.key === "Backspace" ? slip : moveOn;
  if (act || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (act && !event.repeat) act();
});
for (const button of buttons) {
  button.addEventListener("click", (event) => {
    // After a tap, Enter or Space must not answer the next pair by accident.
    if (event.detail) $("stage").focus();
    answer(button);
  });
}
function closeGuide() {
  guide.close();
  history.replaceState({ as, read: version() }, "");
  $("stage").focus();
  clock.tick();
}
guide.addEventListener("close", () => guide.open || closeGuide());
$("show-guide").onclick = showGuide;
$("slip").onclick = slip;
$("go-on").onclick = goOn;
$("take-over").onclick = () => claim(true);
$("refusals").lastChild.onclick = downloadRefusals;
document.addEventListener("visibilitychange", () => clock.tick());
addEventListener("online", sync);
addEventListener("storage", render);
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("beforeunload", (event) => outbox.isFragile() && event.preventDefault());

if (history.state?.as !== as || history.state.read !== version()) showGuide();
claim();
setTimeout(() => {
  active ??= false;
  render();
}, 400);
