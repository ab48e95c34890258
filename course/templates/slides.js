const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const SMALLEST = parseFloat(getComputedStyle(document.body).getPropertyValue("--smallest"));

// Shows the next thing that this slide holds back, and says whether there was one.
function showMore() {
  const slide = all("section")[Math.round(scrollY / innerHeight)];
  const next = slide.querySelector("main .waiting, main details:not([open])");
  next?.classList.remove("waiting");
  next?.setAttribute("open", "");
  return Boolean(next);
}

const moves = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };
addEventListener("keydown", (event) => {
  const move = moves[event.key];
  if (!move || (event.target.type == "range" && /Left|Right/.test(event.key))) return;
  event.preventDefault();
  if (move < 0 || !showMore()) {
    event.target.blur(); // or a slider would go on taking the keys
    scrollBy(0, move * innerHeight);
  }
});
addEventListener("click", (event) => event.target.closest("details, label") || showMore());

// Code and tables get smaller before their lines are broken.
function keepLinesWhole(block) {
  block.style.cssText = "font-size: 100px; width: max-content";
  const size = (100 * 0.94 * innerWidth) / block.offsetWidth - 0.2;
  // Printed sentences are broken at any size, so they may as well be large.
  const isHopeless = size < SMALLEST && block.matches(".printed");
  block.style.cssText = isHopeless ? "" : `--unbroken: ${size}px`;
}

// Each slide gets the largest type in which all of it fits, but none too small to read.
function fit(main) {
  const spills = () => main.scrollHeight > main.clientHeight || main.scrollWidth > main.clientWidth;
  main.style.fontSize = "";
  let size = parseFloat(getComputedStyle(main).fontSize);
  while (spills() && size > SMALLEST) {
    size = Math.max(SMALLEST, size - 1);
    main.style.fontSize = `${size}px`;
  }
}

function fitAll() {
  all("main :is(.code, .printed, .prose pre, .table table)").forEach(keepLinesWhole);
  all("main").forEach(fit);
}
addEventListener("load", fitAll);
addEventListener("resize", fitAll);
addEventListener("toggle", (event) => all("main", event.target.closest("section")).forEach(fit), true);
