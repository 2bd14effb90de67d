"use strict";

const panel = document.getElementById("evidence");

// Shows the evidence for an edge or a row, on the side that leaves it in view. With none, closes.
function choose(source) {
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  if (!source) return;
  const { pair } = source.dataset;
  const chosen = `#evidence, #pair-${pair}, [data-pair="${pair}"]`;
  for (const element of document.querySelectorAll(chosen)) element.classList.add("chosen");
  const { left, right } = source.getBoundingClientRect();
  panel.classList.toggle("left", left + right > innerWidth);
  panel.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  const source = target.closest("[data-pair]");
  if (source || target.id === "close") choose(source);
  // Buttons, since a link would leave the frame in which a notebook shows the page.
  if (target.dataset.section) document.getElementById(target.dataset.section).scrollIntoView();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.target.dataset.pair && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    choose(event.target);
  }
});

window.addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
