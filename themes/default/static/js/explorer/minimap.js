// A small map of the whole picture, shown when the frame cannot hold it.
"use strict";

class Minimap {
  #element = part("minimap");
  #cards = part("minimap-cards");
  #window = part("minimap-window");
  /** @type {Area} */
  #area = { x: 0, y: 0, width: 0, height: 0 };

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    for (const name of /** @type {const} */ (["pointerdown", "pointermove"])) {
      this.#element.addEventListener(name, (event) => this.#point(event));
    }
  }

  /** @param {Scene} scene */
  draw({ cards, area }) {
    const margin = Math.max(area.width, area.height) / 20;
    this.#area = area;
    this.#element.setAttribute(
      "viewBox",
      `${area.x - margin} ${area.y - margin} ${area.width + 2 * margin} ${area.height + 2 * margin}`,
    );
    this.#cards.setAttribute("d", cards.map((card) => rectanglePath(cardArea(card))).join(""));
  }

  follow() {
    const [seen, all] = [this.viewport.visible, this.#area];
    const holdsAll =
      seen.x <= all.x &&
      seen.y <= all.y &&
      seen.x + seen.width >= all.x + all.width &&
      seen.y + seen.height >= all.y + all.height;
    this.#element.classList.toggle("needless", holdsAll || all.width <= BOX_WIDTH / 2);
    this.#window.setAttribute("d", rectanglePath(seen));
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const toScreen = this.#element instanceof SVGSVGElement && this.#element.getScreenCTM();
    if (!event.buttons || !toScreen) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
    this.viewport.moveTo({ ...this.viewport.camera, x, y });
  }
}

/** @type {(area: Area) => string} */
const rectanglePath = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;
