// Put the annotator's number into the address. A reload then stays with the same annotator, even
// if someone else has opened their own link in this browser meanwhile.
history.replaceState(history.state, "", document.querySelector("[data-address]").dataset.address);
