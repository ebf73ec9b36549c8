// Draws the labelling page. label.js decides what it shows.
import { text } from "./texts.js";

export const $ = (id) => document.getElementById(id);
export const buttons = [...$("answers").children];

const SMALLEST_SCALE = 0.5;

// Write a text only if it differs, so that a screen reader does not announce it again.
export function say(id, words) {
  if ($(id).textContent !== words) $(id).textContent = words;
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Tone down the marks between the parts of a compound, as simcore/words.py defines them.
function spell(element, word) {
  const isMark = (piece) => /^[#|_]+$/.test(piece);
  const pieces = word.split(/([#|_]+)/).filter(Boolean);
  const nodes = pieces.flatMap((piece, k) => {
    if (!isMark(piece) || k === 0 || k === pieces.length - 1) return piece;
    const span = make("span", { className: "mark" }, piece);
    span.setAttribute("aria-hidden", "true");
    return [span, make("wbr")];
  });
  element.replaceChildren(...nodes);
}

// Shrink the words until each fits on one line, since a broken word looks like two words.
export function fitWords() {
  const pair = $("pair");
  pair.style.setProperty("--scale", 1);
  pair.style.whiteSpace = "nowrap";
  const overflow = Math.max($("head").scrollWidth, $("tail").scrollWidth) / pair.clientWidth;
  const scale = overflow > 1 ? 0.97 / overflow : 1;
  pair.style.whiteSpace = "";
  pair.style.setProperty("--scale", Math.max(scale, SMALLEST_SCALE));
  pair.classList.toggle("broken", scale < SMALLEST_SCALE);
}

function examplesOf(word, examples) {
  const { tag, sentences } = examples ?? {};
  const title = make("p", {}, make("bdi", {}, word));
  if (tag) title.append(" ", make("span", { className: "tag" }, text(`tag-${tag}`) ?? tag));
  const lines = (sentences ?? []).map(([before, form, after]) =>
    make("p", { dir: "auto" }, before, form && make("mark", {}, form), after),
  );
  return make("div", {}, ...(tag || lines.length ? [title, ...lines] : []));
}

export function showPair(pair, examples) {
  $("examples").hidden = !examples;
  if (examples) $("examples").replaceChildren(...["head", "tail"].map((w) => examplesOf(pair[w], examples[w])));
  $("examples").scrollTop = 0;
  $("prompt").hidden = !pair;
  spell($("head"), pair?.head ?? "");
  spell($("tail"), pair?.tail ?? "");
  $("pair").hidden = !pair;
  $("second-try").hidden = !pair?.second_try;
  if (pair) fitWords();
}

const valueOf = ({ answer, sense }) => answer ?? sense;

export function showFeedback(given, practice) {
  const [said, known] = [given, practice].map(valueOf);
  const label = buttons.find((button) => valueOf(button.dataset) === known).querySelector("strong").textContent;
  const verdict = said === known ? "right" : practice.right?.includes(said) ? "near" : "wrong";
  say("verdict", text(verdict, { answer: text(`sense-${known}`) ?? label }));
  say("feedback", practice.feedback);
}

export function showView(view, hasEnded, isPractice) {
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  for (const button of buttons) button.disabled = view !== "pair";
  $("skip").disabled = view !== "pair" || isPractice;
  $("answers").hidden = $("other-answers").hidden = hasEnded;
}

export function showProgress(reply, unsent, isPractice) {
  const total = reply.done + reply.remaining;
  const done = reply.done + Math.min(unsent, reply.remaining);
  say("count", text(isPractice ? "practice" : "progress", { done, total }));
  $("progress").value = total ? done / total : 1;
}

export function showOutage(isOut, isFragile) {
  say("trouble", isOut ? `${text("outage")} ${text(isFragile ? "fragile" : "safe")}` : "");
  $("trouble").hidden = !isOut;
}

export function showRefusals(count) {
  $("refusals").hidden = !count;
  say("refused", text("refused", { count }));
}

export function showCode(code, onward) {
  $("code").hidden = !code;
  say("code-text", code ?? "");
  $("return-submission").hidden = Boolean(code);
  $("onward").hidden = !onward;
  if (onward) $("onward").href = onward;
}

export async function copyCode() {
  getSelection().selectAllChildren($("code-text"));
  // Without HTTPS there is no clipboard, and the code stays selected for copying by hand.
  const copied = await navigator.clipboard?.writeText($("code-text").textContent).then(() => true, () => false);
  say("copy", text(copied ? "copied" : "selected"));
}

// The file is JSON Lines, with the columns that `import_labels` reads.
export function downloadRefusals(refusals, name) {
  const lines = refusals.map(({ head, tail, answer, sense, ease, ms, slip, reason }) => {
    const said = { Answer: answer, Sense: sense, Ease: ease };
    const row = { Head: head, Tail: tail, ...said, Annotator: name, Ms: ms, Slip: slip, Reason: reason };
    return `${JSON.stringify(row)}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  make("a", { href, download: "refused-answers.jsonl" }).click();
}
