// Shows what the thresholds in the form would do, as figures and as lines on the chart.

const source = document.getElementById("curves");
if (source) follow(JSON.parse(source.textContent));

function follow(curves) {
  const form = document.querySelector("[data-own-threshold]");
  const chart = document.querySelector(".chart svg");
  const grid = [...chart.querySelectorAll(".grid")];
  const [left, right] = [grid[0].x1.baseVal.value, grid[0].x2.baseVal.value];
  const marker = () => chart.appendChild(document.createElementNS(chart.namespaceURI, "line"));
  const markers = { review: marker(), reject: marker() };
  const step = (value) => Math.min(100, Math.max(0, Math.round(value)));
  const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

  function update() {
    const review = step(form.review.value === "" ? 100 * form.dataset.ownThreshold : form.review.value);
    const reject = form.reject.value === "" ? null : step(form.reject.value);
    const overReject = (curve) => (reject === null ? 0 : curve[Math.max(reject, review)]);
    const figures = {
      review: Math.round(curves.daily * (curves.all[review] - overReject(curves.all))).toLocaleString("en"),
      missed: percent(1 - curves.abuse[review]),
      rejected: percent(overReject(curves.harmless)),
    };
    for (const element of document.querySelectorAll("[data-shows]")) element.textContent = figures[element.dataset.shows];
    for (const [name, value] of Object.entries({ review, reject })) {
      const x = left + ((right - left) * value) / 100;
      const attributes = { class: value === null ? "" : `marker ${name}`, x1: x, x2: x };
      Object.assign(attributes, { y1: grid[0].y1.baseVal.value, y2: grid.at(-1).y1.baseVal.value });
      for (const [attribute, setting] of Object.entries(attributes)) markers[name].setAttribute(attribute, setting);
    }
  }

  chart.addEventListener("click", (event) => {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
    form.review.value = step((100 * (x - left)) / (right - left));
    update();
  });
  form.addEventListener("input", update);
  update();
}
