// Someone who has been signed out may still have answers waiting in this browser.
import { items, sendLeftovers, waiting } from "./outbox.js";
import { text } from "./texts.js";

const status = document.getElementById("saving");
const ofThisStudy = (item) => item.url === new URL("../exchange/", location.href).pathname;

async function send() {
  const left = waiting().filter(ofThisStudy).length;
  const refused = items().filter(ofThisStudy).length - left;
  if (!left) {
    status.textContent = text(refused ? "refused" : "saved", { count: refused });
    return;
  }
  status.hidden = false;
  status.textContent = text("waiting", { count: left });
  await sendLeftovers().catch(() => {});
  setTimeout(send, waiting().some(ofThisStudy) ? 1000 : 0);
}

send();
