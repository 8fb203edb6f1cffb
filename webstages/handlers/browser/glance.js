// How far the page has come. Each call also scrolls on by a screen, for content that loads when it
// comes into view, and at last returns to the top.
function glance() {
  const MAX_SCREENS = 8;
  const UNREAD = new Set(["script", "style", "noscript", "title"]);
  const seen = { chars: 0, isLoading: false, hasTimer: false, hasSocket: false };
  const roots = [document];
  while (roots.length) {
    const root = roots.pop();
    const view = root.defaultView;
    if (view) {
      const asks = (name) => !view.dispatchEvent(new Event(name, { cancelable: true }));
      seen.isLoading ||= root.readyState !== "complete";
      seen.hasTimer ||= asks("webstages:timer");
      seen.hasSocket ||= asks("webstages:socket");
    }
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.nodeType === Node.TEXT_NODE) {
        if (!UNREAD.has(node.parentNode.localName)) seen.chars += node.data.trim().length;
      } else if (node.localName !== "form") {
        // A form's fields can pose as its properties.
        const inner = node.shadowRoot ?? node.contentDocument;
        if (inner) roots.push(inner);
      }
    }
  }

  const tour = (globalThis[Symbol.for("tour")] ??= { screens: 0, isOver: false });
  if (!seen.isLoading && !tour.isOver) {
    const before = scrollY;
    if (tour.screens < MAX_SCREENS) scrollBy({ top: innerHeight, behavior: "instant" });
    if (scrollY > before) {
      tour.screens += 1;
      seen.isLoading = true;
    } else if (tour.screens) {
      scrollTo({ top: 0, behavior: "instant" });
      tour.isOver = true;
    }
  }
  return seen;
}
