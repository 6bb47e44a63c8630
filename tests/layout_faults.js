// Labels that leave their chart or overlap another, charts without data, and a page wider than the screen.
() => {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const chart of document.querySelectorAll("svg")) {
    const frame = chart.getBoundingClientRect(), title = chart.getAttribute("aria-label");
    if (!chart.querySelector(".mark, .trace") || /NaN|"inf/.test(chart.innerHTML)) faults.push(`${title} is empty`);
    const labels = [...chart.querySelectorAll("text")].map(own => [own.textContent, own.getBoundingClientRect()]);
    labels.forEach(([text, a], place) => {
      if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
        faults.push(`${title}: ${text} is clipped`);
      for (const [other, b] of labels.slice(0, place))
        if (a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3)
          faults.push(`${title}: ${text} overlaps ${other}`);
    });
  }
  return faults;
}
