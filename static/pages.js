// What the researchers' pages add to plain HTML. Each part is switched on by a data attribute.

import { restoreDrafts } from "./forms.js";

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// data-live="ms": fetch the page again so often, and take this element's new content.
async function keepFresh(id) {
  for (let live; (live = document.getElementById(id))?.dataset.live; ) {
    await new Promise((wake) => setTimeout(wake, live.dataset.live));
    if (document.hidden) continue;
    const reply = await fetch(location.href, { redirect: "manual", headers: { "X-Live": "1" } }).catch(() => null);
    if (reply?.type === "opaqueredirect") return location.reload();
    const fresh = reply?.ok && parse(await reply.text()).getElementById(id);
    if (!fresh) continue;
    if (!fresh.dataset.live) return location.reload();
    live.dataset.live = fresh.dataset.live;
    if (fresh.innerHTML === live.innerHTML) continue;
    const stops = (root) => [...root.querySelectorAll("a, [tabindex]")];
    const [focused, scrolled] = [stops(live).indexOf(document.activeElement), stops(live).map((e) => e.scrollLeft)];
    live.replaceWith(fresh);
    stops(fresh).forEach((element, k) => (element.scrollLeft = scrolled[k] ?? 0));
    stops(fresh)[focused]?.focus({ preventScroll: true });
  }
}
document.querySelectorAll("[data-live]").forEach((element) => keepFresh(element.id));

// data-refused: a long page must not hide why its form was refused.
const showRefusal = () => document.querySelector("[data-refused] [role=alert]")?.scrollIntoView({ block: "center" });
if (!location.hash) showRefusal();

// data-upload: show how much of a form's files has been sent.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-upload]") || event.defaultPrevented) return;
  event.preventDefault();
  const [button, request] = [event.submitter, new XMLHttpRequest()];
  const [bar, title] = [document.createElement("progress"), button.textContent];
  bar.className = "wide";
  bar.ariaLabel = button.textContent = "Uploading…";
  button.disabled = true;
  form.append(bar);
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    if (request.status === 200 && request.responseURL !== location.href) return location.assign(request.responseURL);
    const fresh = parse(request.responseText).querySelector("main");
    if (fresh) {
      // Keep the chosen files, so that mending another field needs no new search for them.
      for (const input of form.querySelectorAll("[type=file]")) {
        const again = fresh.querySelector(`#${input.id}`);
        if (again && request.status !== 200) again.files = input.files;
      }
      document.querySelector("main").replaceWith(fresh);
      showRefusal();
      return restoreDrafts();
    }
    [button.disabled, button.textContent] = [false, title];
    const failure = Object.assign(document.createElement("p"), { className: "notice wrong", role: "alert" });
    failure.textContent = "The upload failed. The server cannot be reached, or the files are larger than it allows.";
    bar.replaceWith(failure);
  };
  request.open("POST", form.action);
  request.send(new FormData(form));
});

// data-copy: copy the text that stands before the button.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  // Browsers offer the clipboard only over HTTPS and on this computer.
  if (!navigator.clipboard) return (target.textContent = "Selected. Copy it with Ctrl+C.");
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = "Copied";
});

// data-keys: the positions of the keys that press this control. One press for each page load.
let pressed = false;
addEventListener("pageshow", () => (pressed = false));
addEventListener("keydown", (event) => {
  if (pressed || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-keys~="${event.code}"]`);
  pressed = Boolean(control);
  control?.click();
});
