// A page brings the texts that its script needs, already translated, in the template #texts.
const items = document.getElementById("texts").content.children;
const texts = new Map([...items].map((item) => [item.id, item.textContent.trim()]));

export const text = (name, values = {}) =>
  texts.get(name)?.replace(/\{(\w+)\}/g, (whole, key) => (Object.hasOwn(values, key) ? values[key] : whole));
