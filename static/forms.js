// Sending a researcher's forms: each is sent once, and text typed in the others is not lost.

// The tab's own storage. Where a browser forbids it, forms work as in plain HTML.
function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`forms:${key}`));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    if (value === null) sessionStorage.removeItem(`forms:${key}`);
    else sessionStorage.setItem(`forms:${key}`, JSON.stringify(value));
  } catch {
    // The storage is full or forbidden.
  }
}

// The server acts once on a form's id. A form that is sent again after another one, as with Pause,
// Open, Back and Pause, is meant anew, and so gets a new id.
function renewId(form) {
  const field = form.elements.form_id;
  const id = (field.dataset.original ??= field.value);
  const earlier = recall(id);
  field.value = earlier && recall("latest") !== id ? `${id}.${Date.now()}` : (earlier ?? id);
  remember(id, field.value);
  remember("latest", id);
}

// A form that is reached with Back is older than its own save, but that is no conflict: it takes
// the version that the save produced.
function adoptOwnVersion(form) {
  const { form_id: field, version } = form.elements;
  if (!version) return;
  version.value = recall(`version:${field.dataset.original}`) ?? version.value;
  remember("saving", { id: field.dataset.original, name: nameOf(form), path: location.pathname });
}

function noteOwnVersion() {
  const saving = recall("saving");
  remember("saving", null);
  if (saving?.path !== location.pathname) return;
  const form = [...document.forms].find((form) => nameOf(form) === saving.name);
  if (form && !form.matches("[data-refused]")) remember(`version:${saving.id}`, form.elements.version?.value ?? null);
}

// The second click of a double click would discard the first response, and with it a new sign-in
// or a new token, which the server cannot send again.
const DOUBLE_CLICK_MS = 2000;
let lastClick = null;

function isDoubleClick({ target, submitter, timeStamp }) {
  const content = JSON.stringify([...target.elements].map((field) => field.type === "hidden" || [field.value, field.checked]));
  const isSame = lastClick?.submitter === submitter && lastClick.content === content;
  if (isSame && timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS) return true;
  lastClick = { submitter, content, timeStamp };
  return false;
}

// Drafts: what has been typed in a page's other forms, kept until the page is shown again.
const draftsKey = () => `${document.querySelector("main").dataset.researcher}:${location.pathname}`;
const nameOf = (form) => form.querySelector("input[name=do]")?.value;
const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
const fieldsOf = (form) => [
  ...form.querySelectorAll("textarea, select, input:not([type=hidden], [type=password], [type=file])"),
];

function isEdited(field) {
  if (isTicked(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
}

function keepDrafts(sent) {
  const drafts = {};
  for (const form of document.forms) {
    // A form that the server has refused holds unsaved text from the start.
    const isUnsaved = form.matches("[data-refused]") || fieldsOf(form).some(isEdited);
    if (form === sent || !nameOf(form) || !isUnsaved) continue;
    drafts[nameOf(form)] = {
      version: form.elements.version?.value,
      values: Object.fromEntries(fieldsOf(form).map((field) => [field.id, isTicked(field) ? field.checked : field.value])),
    };
  }
  remember(draftsKey(), sent.closest("header") ? null : drafts); // Signing out leaves nothing behind.
}

export function restoreDrafts() {
  const drafts = recall(draftsKey()) ?? {};
  remember(draftsKey(), null);
  for (const form of document.forms) {
    const draft = drafts[nameOf(form)];
    if (!draft) continue;
    for (const field of fieldsOf(form).filter(({ id }) => id in draft.values)) {
      field[isTicked(field) ? "checked" : "value"] = draft.values[field.id];
      if (isEdited(field)) field.closest("details")?.setAttribute("open", "");
    }
    // The draft keeps the version that it was typed on, so it cannot overwrite a newer one unseen.
    if (draft.version) form.elements.version.value = draft.version;
    if (fieldsOf(form).some(isEdited) && !form.querySelector(".unsaved")) {
      const note = Object.assign(document.createElement("p"), { className: "notice unsaved", role: "status" });
      note.textContent = "What you typed here is not saved yet.";
      form.prepend(note);
    }
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.elements.form_id) return;
  if (isDoubleClick(event)) return event.preventDefault();
  renewId(event.target);
  adoptOwnVersion(event.target);
  keepDrafts(event.target);
});

addEventListener("pageshow", () => {
  lastClick = null;
  noteOwnVersion();
  restoreDrafts();
});
