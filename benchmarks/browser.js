// Runs in each page that benchmarks/browser.py opens. Every time ends once a frame has been painted.
window.stopwatch = {
  painted: () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),

  /** Milliseconds from the start of navigation until `text` is on the page. */
  async untilShown(text) {
    for (;;) {
      await new Promise(requestAnimationFrame);
      if (document.body?.innerText.includes(text)) break;
    }
    return new Promise((done) => setTimeout(() => done(performance.now())));
  },

  /** Times the next key or click, until nothing in the page says that it is busy. */
  arm() {
    const armed = new AbortController();
    this.lap = new Promise((done) => {
      const start = async ({ timeStamp }) => {
        armed.abort();
        let end = await this.painted();
        while (document.querySelector('[aria-busy="true"]')) end = await this.painted();
        done(end - timeStamp);
      };
      for (const name of ["input", "click", "submit"]) {
        addEventListener(name, start, { capture: true, signal: armed.signal });
      }
    });
  },
};
