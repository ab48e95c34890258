// For each slide, with its answers unfolded: whether it overflows, and its smallest type in px.
async () => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  all("main details").forEach((answer) => (answer.open = true));
  // The page fits its slides when it hears of that, or of a new size.
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
  const typeOf = (element) => {
    let size = parseFloat(getComputedStyle(element).fontSize) * element.currentCSSZoom;
    for (let one = element; one; one = one.parentElement) {
      const { transform, scale } = getComputedStyle(one);
      size *= new DOMMatrix(transform).d * (parseFloat(scale) || 1);
    }
    return size;
  };
  // The size on the screen of type that was drawn into a picture, at so many points and dots an inch.
  const drawn = (points, dpi) => (image) => {
    const { width, height } = image.getBoundingClientRect();
    const scale = Math.min(width / image.naturalWidth, height / image.naturalHeight);
    return (points * dpi * scale) / 72;
  };
  const spills = (box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;

  return all("section").map((slide) => ({
    overflows: [slide, ...all("main", slide)].some(spills),
    type: Math.min(...all("*", slide).filter(hasText).map(typeOf)),
    formula: Math.min(...all("main .formula", slide).map(drawn(12, 432))),
    plot: Math.min(...all("main .plot img", slide).map(drawn(10, 100))), // the axes' labels
  }));
}
