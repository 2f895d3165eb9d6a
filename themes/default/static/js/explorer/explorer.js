// The lineage explorer: turns each change of state into a picture, a panel and a URL.
"use strict";

const CLOSE_ZOOM = 0.72; // for a part of a picture, around its subject
const ZOOM_STEP = 1.4;
const SAVE_CAMERA_AFTER_MS = 250;

class Explorer {
  state = DEFAULT_STATE;
  /** @type {Scene} */
  #scene = { cards: [], wires: [], cardOf: new Map(), area: areaOf([]) };
  /** @type {Trace | undefined} */
  #trace;
  #root = part("explorer");
  #panel = part("panel");
  #panelSubject = "";
  #cameraTimer = 0;

  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
    this.viewport = new Viewport(part("frame"), part("world"), () => this.#cameraMoved());
    this.canvas = new Canvas(this, this.viewport);
    this.minimap = new Minimap(this.viewport);
    this.toolbar = new Toolbar(this);
    /** @type {Record<string, () => void>} by key, and by the value of a zoom button */
    const commands = {
      "+": () => this.viewport.zoomBy(ZOOM_STEP),
      "=": () => this.viewport.zoomBy(ZOOM_STEP),
      "-": () => this.viewport.zoomBy(1 / ZOOM_STEP),
      0: () => this.viewport.fit(this.#scene.area),
      Escape: () => this.dismiss(),
    };
    for (const button of part("zoom").querySelectorAll("button"))
      button.addEventListener("click", commands[button.value]);
    this.#root.addEventListener("keydown", (event) => {
      if (!isTyping(event) && !event.ctrlKey && !event.metaKey) commands[event.key]?.();
    });
    addEventListener("popstate", () => this.#followUrl());
    this.#followUrl();
  }

  /**
   * @param {Partial<ViewState>} changes
   * @param {GraphNode | null} [steady] keep this node's card where it is on screen; null keeps the camera
   */
  go(changes, steady) {
    this.state = { ...this.state, ...changes };
    const fragment = fragmentOf(this.state);
    if (fragment !== location.hash) history.pushState(null, "", fragment);
    this.#update(steady);
  }

  /** @param {GraphNode} node */
  inspect(node) {
    if (!this.#scene.cardOf.has(node)) this.centreOn(node);
    else if (this.state.column) this.go({ card: node.id }, node);
    else this.go({ node: node.id, card: "" }, node);
  }

  /** @param {Card} card */
  inspectGroup(card) {
    this.go({ card: card.key, node: this.state.column && this.state.node }, card.nodes[0]);
  }

  /** @param {GraphNode} node */
  centreOn(node, hops = DEFAULT_STATE.up) {
    this.go({
      ...NO_EXPANSIONS,
      select: "",
      around: node.id,
      node: node.id,
      column: "",
      up: hops,
      down: hops,
    });
  }

  /** @param {Card} card */
  open(card) {
    this.go({ open: [...this.state.open, card.key], card: "" }, byName(card.nodes)[0]);
  }

  /** @param {Card} card What a double-click does. */
  enter(card) {
    if (card.nodes.length > 1) this.open(card);
    else this.centreOn(card.nodes[0]);
  }

  /** @param {ColumnRef} ref An empty column ends the trace. */
  trace({ node, column }) {
    const staysInView = column || nodeScope(this.graph, this.state).lanes.has(node);
    if (staysInView) this.go({ node: node.id, column, card: "", view: "" });
    else this.centreOn(node);
  }

  /** @param {GraphNode} node Brings its card into view, out of a folder if need be. */
  pointOut(node) {
    const card = this.#scene.cardOf.get(node);
    if (card?.nodes.length === 1) this.canvas.pointOut(card);
    else this.inspect(node);
  }

  /** One step back: from a card's details, from a column to its node, and from a node to none. */
  dismiss() {
    if (this.state.card) this.go({ card: "" }, null);
    else if (this.#trace) this.trace({ node: this.#trace.start.node, column: "" });
    else if (this.state.node) this.go({ node: "" }, null);
  }

  #followUrl() {
    // A link within the page, such as "Skip to content", is no new view.
    if (/^#[^=]+$/.test(location.hash) && this.#scene.cards.length) return this.#saveState();
    this.state = stateFrom(location.hash);
    this.#update(undefined);
  }

  /** @param {GraphNode | null | undefined} steady */
  async #update(steady) {
    const asked = this.state;
    clearTimeout(this.#cameraTimer);
    this.#root.ariaBusy = "true";
    try {
      const { state, scope, scene, trace } = await this.#prepare(asked);
      if (asked !== this.state) return;
      const before = steady && this.#scene.cardOf.get(steady);
      [this.state, this.#scene, this.#trace] = [state, scene, trace];
      this.toolbar.show(state, scope, scene);
      this.#showPanel();
      this.#notify(scope.notice || (scene.cards.length ? "" : _("No node is selected.")));
      this.viewport.measure();
      this.canvas.draw(scene, state);
      this.minimap.draw(scene);
      if (steady === undefined) this.#frame(scope.centre);
      else this.#holdStill(before, steady && scene.cardOf.get(steady));
    } catch (error) {
      if (asked !== this.state) return;
      this.#notify(error instanceof Error ? error.message : String(error));
    }
    this.#root.ariaBusy = "false";
  }

  /** @param {ViewState} asked Works out all that is to be shown, and touches nothing on the page. */
  async #prepare(asked) {
    const { graph } = this;
    const node = graph.byId.get(asked.node);
    await graph.load([node, graph.byId.get(asked.card)].flatMap((other) => other ?? []));
    const wanted = node && asked.column ? { node, column: asked.column } : undefined;
    graph.showsGone = !!wanted && graph.details(wanted.node).gone.includes(wanted.column);
    const start = wanted && graph.column(wanted) ? wanted : undefined;
    const state = start ? asked : { ...asked, column: "" };
    const isSame = this.#trace?.start.node === node && this.#trace?.start.column === state.column;
    const trace = start ? (isSame ? this.#trace : await traceColumn(graph, start)) : undefined;
    const scope = trace ? traceScope(trace, state) : nodeScope(graph, state);
    if (wanted && !start)
      scope.notice = _("{name} has no column “{column}”.", { name: wanted.node.title, column: wanted.column });
    return { state, scope, trace, scene: await makeScene(graph, scope, state) };
  }

  #showPanel() {
    const { state, graph } = this;
    const folder = this.#scene.cards.find(({ key, nodes }) => key === state.card && nodes.length > 1);
    const node = graph.byId.get(state.card) ?? graph.byId.get(state.node);
    const subject = JSON.stringify(
      folder ? [folder.key, folder.nodes.length] : [node?.id, state.card, state.column],
    );
    if (subject === this.#panelSubject) return;
    this.#panelSubject = subject;
    const hadFocus = this.#panel.contains(document.activeElement);
    const parts = this.#panelParts(folder, node);
    this.#panel.replaceChildren(h("div", { class: "panel-scroll" }, ...parts));
    this.#panel.hidden = !parts.length;
    if (hadFocus) (parts.length ? this.#panel : this.viewport.frame).focus({ preventScroll: true });
    if (node) setTimeout(() => this.graph.preloadAround(node));
  }

  /**
   * @param {Card | undefined} folder
   * @param {GraphNode | undefined} node
   */
  #panelParts(folder, node) {
    if (folder) return groupPanel(folder, this);
    if (this.#trace && node === this.#trace.start.node && !this.state.card)
      return tracePanel(this.#trace, this);
    return node ? nodePanel(node, this) : [];
  }

  /** @param {string} text */
  #notify(text) {
    part("notice").textContent = text;
  }

  /**
   * Points the camera as the URL says, or else at the picture. A URL may come from a larger screen, or from
   * an earlier picture, so its camera is not let miss the subject.
   * @param {GraphNode | undefined} centre
   */
  #frame(centre) {
    const { state, viewport } = this;
    const { area, cards, cardOf } = this.#scene;
    const subject =
      cards.find(({ key }) => key === (state.card || state.node)) ?? (centre && cardOf.get(centre));
    const [x, y, zoom] = state.view.split(",").map(Number);
    const hasView = [x, y, zoom].every(Number.isFinite);
    if (hasView) viewport.moveTo({ x, y, zoom });
    if (!hasView || !(subject ? [subject] : cards).some((card) => viewport.shows(cardArea(card)))) {
      const lit = areaOf(cards.filter(({ rows }) => rows.some((row) => row.lit)));
      const whole = [area, ...(this.#trace ? [lit] : [])].find(
        (each) => viewport.zoomFor(each) >= LEGIBLE_ZOOM,
      );
      const heart = subject ?? middleCard(cards, area);
      if (whole && !state.card) viewport.fit(whole);
      else viewport.fit(area, heart && cardArea(heart), subject ? CLOSE_ZOOM : LEGIBLE_ZOOM);
    }
    clearTimeout(this.#cameraTimer);
  }

  /**
   * @param {Card | null | undefined} before
   * @param {Card | null | undefined} after
   */
  #holdStill(before, after) {
    const { x, y, zoom } = this.viewport.camera;
    const [dx, dy] = before && after ? [after.x - before.x, after.y - before.y] : [0, 0];
    this.viewport.moveTo({ x: x + dx, y: y + dy, zoom }, true);
    if (after) this.viewport.reveal(cardArea(after));
  }

  #cameraMoved() {
    this.minimap?.follow();
    clearTimeout(this.#cameraTimer);
    this.#cameraTimer = setTimeout(() => {
      if (this.#root.ariaBusy === "true") return;
      const { x, y, zoom } = this.viewport.camera;
      this.state = { ...this.state, view: `${Math.round(x)},${Math.round(y)},${Number(zoom.toFixed(3))}` };
      this.#saveState();
    }, SAVE_CAMERA_AFTER_MS);
  }

  #saveState() {
    history.replaceState(null, "", fragmentOf(this.state));
  }
}

/**
 * @param {Card[]} cards
 * @param {Area} area
 * @returns {Card | undefined}
 */
function middleCard(cards, area) {
  const offset = (/** @type {Card} */ card) => distance(middleOf(cardArea(card)), middleOf(area));
  return cards.toSorted((a, b) => offset(a) - offset(b))[0];
}

loadData("graph/index").then(
  (data) => new Explorer(new Graph(data)),
  (error) => (part("notice").textContent = error.message),
);
