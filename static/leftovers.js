// Someone who has been signed out may still have answers waiting in this browser.
import { items, sendLeftovers, waiting } from "./outbox.js";

const status = document.getElementById("saving");
const ofThisStudy = (item) => item.url === new URL("../exchange/", location.href).pathname;

async function send() {
  const left = waiting().filter(ofThisStudy).length;
  const refused = items().filter(ofThisStudy).length - left;
  if (!left) {
    status.textContent = refused ? `Answers refused: ${refused}. Your link leads to them.` : "All answers saved.";
    return;
  }
  status.hidden = false;
  status.textContent = `Answers waiting to be saved: ${left}.`;
  await sendLeftovers().catch(() => {});
  setTimeout(send, waiting().some(ofThisStudy) ? 1000 : 0);
}

send();
