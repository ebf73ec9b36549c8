// The labelling page. A key press never waits for the network: the next pairs are already here.
//
// What the page may claim is only what the server has confirmed.
// - An answer or a slip goes into the outbox, and is "waiting" until a reply says what became of it.
// - "All saved", "Marked", "Finished" and the completion code each come from a reply. An answer
//   that the server refused, or did not keep, is reported.
// - A visible page asks the server every few seconds, and at once when the annotator returns to it.
// - An answer belongs to a pair that the annotator has seen. So no click counts just after a pair
//   appears, and no key counts just after the server has replaced the pair on screen.
import "./own-tab.js";
import * as outbox from "./outbox.js";
import * as view from "./label-view.js";
import { text } from "./texts.js";

const WANT = 60;
const POLL_MS = 3000;
const UNSEEN_MS = 300;

const { $, buttons } = view;
const { as, annotator, name, exchange: url, ended: hadEnded } = $("labelling").dataset;
const guide = $("guide");
const shiftIsUnsure = !$("unsure").hidden;
const keyed = $("skip").hidden ? buttons : [...buttons, $("skip")];
if (!guide.showModal) throw new Error("This browser is too old.");
$("not-started").remove();

const answered = new Set(); // the ids of pairs, whether the server has confirmed them or not
let examples = new Map(); // by the ids of the pairs in hand. The server sends them once.
let reply = null; // the server's latest
let queue = [];
let current = null; // the pair on screen
let feedback = false; // whether that is a practice pair that has been answered
let active = null; // whether this is the tab that labels; null until that is known
let isUnsure = false; // whether the button that stands for Shift is down
let failures = 0;
let clicksFrom = 0; // the moments from which clicks and keys count
let keysFrom = 0;
let wasRepeated = false; // whether the server did not keep the latest answer

// What survives a reload of this tab: the guide's version that was read, and the last answered pair.
function remembered(what, value) {
  try {
    if (value !== undefined) sessionStorage.setItem(`${as}:${what}`, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(`${as}:${what}`));
  } catch {
    return value ?? null; // The browser allows no storage.
  }
}
let previous = remembered("previous"); // the pair that Backspace would mark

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
const unsent = () => outbox.waiting().filter((item) => item.as === as);
// An annotator whose link was replaced has a new key, and still finds their refused answers.
const refusals = () =>
  outbox.items().filter((item) => item.kind === "refusal" && (item.as === as || item.annotator === annotator));

function ignoreClicksBriefly() {
  clicksFrom = performance.now() + UNSEEN_MS;
}

function setUnsure(value) {
  isUnsure = value;
  $("unsure").setAttribute("aria-pressed", value);
}

function advance() {
  feedback = false;
  queue = queue.filter((pair) => !answered.has(pair.id));
  current = queue.shift() ?? null;
  view.showPair(current, examples.get(current?.id));
  setUnsure(false);
  ignoreClicksBriefly();
  clock.tick();
  clock.ms = 0;
}

function viewName(isWaiting) {
  if (active === false) return "elsewhere";
  if (current) return feedback ? "feedback" : "pair";
  if (reply?.ended === "signed_out") return "signed_out";
  if (isWaiting || (failures && !reply?.ended)) return "sending";
  if (reply?.ended) return reply.ended === "completed" ? "finished" : reply.ended;
  return ["waiting", "paused", "finished"].includes(reply?.state) ? reply.state : "loading";
}

function render() {
  const waiting = unsent();
  const refused = refusals().length;
  const shown = viewName(waiting.length > 0);
  const hasEnded = !current && (Boolean(reply?.ended) || shown === "finished");
  view.showView(shown, hasEnded, Boolean(current?.practice));
  $("slip").disabled = !active || previous === null;
  if (reply?.pairs) {
    const judgments = waiting.filter((item) => item.kind === "judgment" && !item.practice && !item.skip);
    view.showProgress(reply, judgments.length, current?.practice);
  }
  const isSaved = reply?.state && !refused && !wasRepeated && reply.ended !== "revoked";
  view.say("saving", waiting.length ? text("waiting", { count: waiting.length }) : isSaved ? text("saved") : "");
  $("repeated").hidden = !wasRepeated;
  view.showOutage(failures > 1 && !hasEnded, outbox.isFragile());
  view.showRefusals(refused);
  const { code, url: onward } = reply?.completion ?? { code: reply?.screened_out_code };
  view.showCode(code, onward);
  if (shown === "finished" && onward && !code && !refused) leaveFor(onward);
}

// The wait leaves time to mark the last answer as a slip.
let leaving;
function leaveFor(address) {
  leaving ??= setTimeout(function leave() {
    if (unsent().length) setTimeout(leave, 500);
    else location.assign(address);
  }, 2000);
}

// Take in a reply: the pairs to come, and whether the one on screen should still be answered.
function follow() {
  const pairs = (reply.pairs ?? []).filter((pair) => !answered.has(pair.id));
  const inHand = pairs.map((pair) => [pair.id, pair.examples ?? examples.get(pair.id)]);
  examples = new Map(inHand.filter(([, found]) => found));
  const isOutdated =
    current &&
    !feedback &&
    (reply.state !== "open" || reply.already_judged === current.id || (pairs[0]?.practice && !current.practice));
  if (isOutdated) {
    current = null;
    keysFrom = performance.now() + UNSEEN_MS;
  }
  queue = pairs.filter((pair) => pair.id !== current?.id);
  // The pair on screen may be one that the server no longer holds for us. It uses up quota too.
  if (current && !current.practice && queue.length === pairs.length && queue.length >= reply.remaining) queue.pop();
  if (!current) advance();

  if (reply.saved.length) wasRepeated = reply.repeated.length > 0;
  for (const pair of reply.slipsSent ?? []) {
    const isMarked = reply.slipped?.includes(pair);
    // After a later answer, "Marked" would seem to speak of that one.
    if (!isMarked || previous === null) view.say("slipped", text(isMarked ? "marked" : "not-marked"));
  }
  if (!current && reply.ended && guide.open) guide.close();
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
    const asked = { want: WANT, showing: feedback ? undefined : current?.id };
    if (examples.size) asked.has_examples = [...examples.keys()];
    reply = await outbox.exchange(as, url, asked);
    failures = 0;
    if (active) follow();
    render();
    if (reply.state === "consent") return location.reload(); // The server then shows the form.
    if (reply.state === "open" && reply.guidelines > version()) await renewGuide();
    await outbox.sendLeftovers(as);
  } catch {
    failures += 1;
  }
  busy = false;
  render();
  if (failures) timer = setTimeout(sync, Math.min(250 * 2 ** failures, POLL_MS));
  else if (again) timer = setTimeout(sync);
  else if (unsent().length && reply && !outbox.isDeferred(reply)) timer = setTimeout(sync, 100);
  else timer = setTimeout(poll, reply?.ended || reply?.state === "finished" ? 10 * POLL_MS : POLL_MS);
}

function poll() {
  if (!document.hidden) sync();
}

async function renewGuide() {
  const page = new DOMParser().parseFromString(await (await outbox.request(location.href)).text(), "text/html");
  if (!page.getElementById("guidelines")) return;
  $("guidelines").replaceWith(page.getElementById("guidelines"));
  view.say("guide-title", text("new-guide"));
  showGuide();
}

function answer(button, { shiftKey }) {
  if (!active || !current || button.disabled || guide.open || performance.now() < keysFrom) return;
  clock.tick();
  const { id: pair, head, tail, practice } = current;
  const { sense, answer, ease } = button.dataset;
  const said = button === $("skip") ? { skip: true } : { sense, answer, ease };
  if (said.ease && shiftIsUnsure && (shiftKey || isUnsure)) said.ease = "unsure";
  const notes = { ms: Math.round(clock.ms), guidelines: version(), practice: Boolean(practice) };
  outbox.put({ as, annotator, url, kind: "judgment", pair, head, tail, ...said, ...notes });
  answered.add(pair);
  previous = remembered("previous", practice ? null : pair);
  view.say("slipped", "");
  if (practice) {
    feedback = true;
    view.showFeedback(said, practice);
    ignoreClicksBriefly();
  } else advance();
  render();
  if (!failures) sync();
}

function slip() {
  if (!active || previous === null || guide.open) return;
  outbox.put({ as, annotator, url, kind: "slip", pair: previous });
  previous = remembered("previous", null);
  view.say("slipped", text("mark-waiting"));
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

function closeGuide() {
  guide.close();
  remembered("guide", version());
  ignoreClicksBriefly();
  $("stage").focus();
  clock.tick();
}

// One tab labels at a time. The others queue for the lock, and can take it.
let turn;
function claim(steal = false) {
  turn?.abort();
  const mine = (turn = new AbortController());
  const become = (isActive) => {
    if (active !== null) previous = remembered("previous", null);
    [active, reply, queue] = [isActive, null, []];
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

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // With NumLock off, the number pad's keys are arrows, and must not answer.
  const isArrow = event.code.startsWith("Numpad") && !/^\d$/.test(event.key) && !(shiftIsUnsure && event.shiftKey);
  const button = !isArrow && keyed.find((b) => b.dataset.keys.split(" ").includes(event.code));
  const moveOn = event.key === "Enter" && (guide.open ? closeGuide : feedback && goOn);
  const act = button ? () => answer(button, event) : event.key === "Backspace" ? slip : moveOn;
  if (act || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (act && !event.repeat) act();
});

// A click by mouse or finger has a `detail`. One made with Enter or Space has none.
function onClick(element, act) {
  element.addEventListener("click", (event) => {
    if (event.detail) $("stage").focus(); // Enter or Space must not press the button again.
    if (!event.detail || performance.now() >= clicksFrom) act(event);
  });
}
for (const button of keyed) onClick(button, (event) => answer(button, event));
onClick($("unsure"), () => setUnsure(!isUnsure));
onClick($("slip"), slip);
onClick($("go-on"), goOn);

guide.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  closeGuide();
});
guide.addEventListener("close", () => guide.open || closeGuide());
$("show-guide").onclick = showGuide;
$("take-over").onclick = () => claim(true);
$("copy").onclick = view.copyCode;
$("download-refusals").onclick = () => view.downloadRefusals(refusals(), name);
$("clear-refusals").onclick = () => {
  if (confirm(text("clear"))) {
    refusals().forEach(outbox.remove);
    render();
  }
};
document.addEventListener("visibilitychange", () => {
  clock.tick();
  poll();
});
addEventListener("focus", poll);
addEventListener("online", sync);
addEventListener("resize", view.fitWords);
addEventListener("storage", render);
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("beforeunload", (event) => outbox.isFragile() && event.preventDefault());

if (hadEnded === undefined && remembered("guide") !== version()) showGuide();
claim();
setTimeout(() => {
  active ??= false;
  render();
}, 400);
