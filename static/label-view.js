// Draws the labelling page. label.js decides what it shows.

export const $ = (id) => document.getElementById(id);
export const buttons = [...$("answers").children];

const SMALLEST_SCALE = 0.5;

// Write a text only if it differs, so that a screen reader does not announce it again.
export function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// Tone down the marks between the parts of a compound, as simcore/words.py defines them.
function spell(element, word) {
  const isMark = (piece) => /^[#|_]+$/.test(piece);
  const pieces = word.split(/([#|_]+)/).filter(Boolean);
  const nodes = pieces.flatMap((piece, k) => {
    if (!isMark(piece) || k === 0 || k === pieces.length - 1) return piece;
    const span = Object.assign(document.createElement("span"), { className: "mark", textContent: piece });
    span.setAttribute("aria-hidden", "true");
    return [span, document.createElement("wbr")];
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

export function showPair(pair) {
  spell($("head"), pair?.head ?? "");
  spell($("tail"), pair?.tail ?? "");
  $("pair").hidden = !pair;
  $("second-try").hidden = !pair?.second_try;
  if (pair) fitWords();
}

export function showFeedback(sense, practice) {
  say("verdict", `${sense === practice.sense ? "Yes" : "Not quite"}: this pair is ${practice.sense}.`);
  say("feedback", practice.feedback);
}

export function showView(view, hasEnded) {
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  for (const button of buttons) button.disabled = view !== "pair";
  $("answers").hidden = hasEnded;
}

export function showProgress(reply, unsent, isPractice) {
  const total = reply.done + reply.remaining;
  const done = reply.done + Math.min(unsent, reply.remaining);
  say("count", isPractice ? "Practice" : `${done} of ${total}`);
  $("progress").value = total ? done / total : 1;
}

export function showOutage(isOut, isFragile) {
  const kept = isFragile
    ? "Keep this tab open: the browser cannot store your answers."
    : "Your answers are safe in this browser, and are sent when it is back. " +
      "Do not reload: that would stop your work until then.";
  say("trouble", isOut ? `The server cannot be reached. ${kept}` : "");
  $("trouble").hidden = !isOut;
}

export function showRefusals(count) {
  $("refusals").hidden = !count;
  say("refused", `Answers that the server refused: ${count}.`);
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
  say("copy", copied ? "Copied" : "Copy the selected code");
}

// The file is JSON Lines, with the columns that `import_labels` reads.
export function downloadRefusals(refusals, name) {
  const lines = refusals.map(({ head, tail, sense, ease, ms, slip, reason }) => {
    const row = { Head: head, Tail: tail, Sense: sense, Ease: ease, Annotator: name, Ms: ms, Slip: slip, Reason: reason };
    return `${JSON.stringify(row)}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: "refused-answers.jsonl" }).click();
}
