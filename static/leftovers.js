// Someone who has been signed out may still have answers waiting in this browser.
import { items, sendLeftovers, waiting } from "./outbox.js";

const status = document.getElementById("saving");
while (waiting().length) {
  status.hidden = false;
  status.textContent = `Answers waiting to be saved: ${waiting().length}.`;
  await sendLeftovers().catch(() => new Promise((wake) => setTimeout(wake, 1000)));
}
const refused = items().length;
status.textContent = refused ? `Answers refused: ${refused}. Your link leads to them.` : "All answers saved.";
