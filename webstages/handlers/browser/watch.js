// Runs in the page's own world, before its scripts. It answers the questions of glance.js by
// cancelling events. A page that meddles with it can only change how long it is waited for.
(() => {
  const LONGEST_AWAITED_MS = 6000;
  const timers = new Set();
  let hasSocket = false;

  const around = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  for (const [name, repeats] of [["setTimeout", false], ["setInterval", true]]) {
    around(window, name, (set, self, [work, delay, ...rest]) => {
      if (typeof work !== "function" || delay > LONGEST_AWAITED_MS) {
        return Reflect.apply(set, self, [work, delay, ...rest]);
      }
      function run(...given) {
        if (!repeats) timers.delete(id);
        return Reflect.apply(work, this, given);
      }
      const id = Reflect.apply(set, self, [run, delay, ...rest]);
      timers.add(id);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    around(window, name, (clear, self, given) => {
      timers.delete(given[0]);
      return Reflect.apply(clear, self, given);
    });
  }
  // A visitor sees what a closed root holds, so it must not be lost.
  around(Element.prototype, "attachShadow", (attach, self, [options]) =>
    Reflect.apply(attach, self, [{ ...options, mode: "open" }]),
  );
  window.WebSocket = new Proxy(WebSocket, {
    construct(...given) {
      hasSocket = true;
      return Reflect.construct(...given);
    },
  });

  addEventListener("webstages:timer", (event) => timers.size && event.preventDefault());
  addEventListener("webstages:socket", (event) => hasSocket && event.preventDefault());
})();
