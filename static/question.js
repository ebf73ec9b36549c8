// The live preview of a question. The server draws it, so it has the keys and checks of a saved one.

const PAUSE_MS = 200;
const form = document.querySelector("form[data-preview]");
let timer, request;

// Keep one empty row in sight, below the last answer.
function showRows() {
  const rows = [...form.querySelectorAll("li")];
  const isUsed = (row) => row.matches(":focus-within") || [...row.querySelectorAll("input")].some(isFilled);
  const last = rows.findLastIndex(isUsed);
  rows.forEach((row, place) => (row.hidden = place > Math.max(last + 1, 1)));
}

const isFilled = (field) => (field.type === "checkbox" ? field.checked : field.value !== "");

async function showPreview() {
  const preview = document.querySelector("#preview");
  const body = new URLSearchParams(new FormData(form));
  body.delete("form_id"); // The id belongs to the save.
  request?.abort();
  request = new AbortController();
  try {
    const response = await fetch(form.dataset.preview, { method: "POST", body, redirect: "error", signal: request.signal });
    if (!response.ok) throw new Error(response.statusText);
    preview.innerHTML = await response.text();
  } catch (error) {
    if (error.name !== "AbortError") preview.textContent = "The preview could not be fetched. Are you offline, or signed out?";
  }
}

function update() {
  showRows();
  clearTimeout(timer);
  timer = setTimeout(showPreview, PAUSE_MS);
}

if (form) {
  form.addEventListener("input", update);
  // The page may come back with what was typed but not saved.
  addEventListener("pageshow", update);
}
