// The page as a visitor has it, as plain HTML: shadow roots, slots and frames stand in reading
// order, links are absolute, and what the style sheets hide is marked `hidden`. Whether one click
// would reveal such a part is for the HTML reader to say, as on any other page.
function serialise({ maxChars, hidingClasses }) {
  const MAX_DEPTH = 400;
  const MAX_ATTRIBUTE_CHARS = 20000;
  const FAR = 900;
  const SAME_PLACE = new DOMMatrix();
  const CLEAR = "rgba(0, 0, 0, 0)";
  const words = (text) => new Set(text.split(" "));
  const DROPPED = words("base defs noembed noframes noscript path style template");
  const VOID = words("area br col embed hr img input link meta param source track wbr");
  const table = (pairs) => new Map(Object.entries(pairs));
  const RENAMED = table({ frame: "div", frameset: "div", iframe: "div", plaintext: "pre", xmp: "pre" });
  // With these, the reader would take a hidden view for a page that waits to be unveiled.
  const DEMOTED = table({ h1: "h2", main: "div" });
  const ENDS_PARAGRAPH = words(
    "address article aside blockquote center dd details dialog div dl dt fieldset figcaption " +
      "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section " +
      "summary table ul",
  );
  const HIDING = new Set(hidingClasses);
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

  // A form's fields can pose as its properties, so these are read from the prototypes.
  const getter = (type, name) => {
    const { get } = Object.getOwnPropertyDescriptor(type.prototype, name);
    return (node) => get.call(node);
  };
  const method = (name) => (node, ...given) => Element.prototype[name].apply(node, given);
  const [typeOf, childrenOf, baseOf] = ["nodeType", "childNodes", "baseURI"].map((name) =>
    getter(Node, name),
  );
  const [tagOf, attributesOf, shadowOf] = ["localName", "attributes", "shadowRoot"].map((name) =>
    getter(Element, name),
  );
  const [attribute, boxOf, checkVisibility, findAll] = [
    "getAttribute",
    "getBoundingClientRect",
    "checkVisibility",
    "querySelectorAll",
  ].map(method);

  const out = [];
  const incidents = new Set();
  let chars = 0;
  let blocks = 0;
  const write = (text) => {
    chars += text.length;
    return out.push(text) - 1;
  };
  const escaped = (text) => text.replace(/[&<>"]/g, (sign) => ESCAPES[sign]);

  function absolute(element, target) {
    if (/^#(?!!?\/)/.test(target)) return target;
    try {
      return new URL(target, baseOf(element)).href;
    } catch {
      return target;
    }
  }

  function opening(element, tag, style, isHidden) {
    let text = `<${tag}`;
    let inline = "";
    for (let { name, value } of attributesOf(element)) {
      if (!/^(?!on)[a-z][\w:.-]*$/i.test(name) || value.length > MAX_ATTRIBUTE_CHARS) continue;
      if (name === "hidden" || name === "srcdoc") continue;
      if (name === "href" || name === "src") value = absolute(element, value);
      // The reader takes these names for a sign of hiding, and here the truth is known.
      if (name === "class") value = value.split(/\s+/).filter((c) => !HIDING.has(c)).join(" ");
      if (name === "style") inline = value;
      else text += ` ${name}="${escaped(value)}"`;
    }
    if (style?.textDecorationLine.includes("line-through")) inline += ";text-decoration:line-through";
    return `${text}${inline && ` style="${escaped(inline)}"`}${isHidden ? " hidden" : ""}>`;
  }

  const inside = (element) => [...findAll(element, "*")].map((inner) => getComputedStyle(inner));

  function isHidden(element, style, around) {
    // Formulas are drawn for the eye, and their MathML is hidden beside the drawing.
    const first = element.firstElementChild;
    const isFormula = first?.localName === "math" && first.textContent === element.textContent;
    if (isFormula || around.isMath) return false;
    if (style.display === "none") return true;
    if (style.contentVisibility === "hidden") return attribute(element, "hidden") !== "until-found";
    if (style.visibility !== "visible" && around.isVisible) {
      if (!inside(element).some((inner) => inner.visibility === "visible")) return true;
    }
    // What is about to fade in has a transition, an animation or a place to slide from.
    const isAnimated = style.animationName !== "none" || parseFloat(style.transitionDuration) > 0;
    if (style.opacity === "0" && !isAnimated && style.transform === "none") return true;
    if (/^inset\((?:50|100)%\)|^circle\(0(?:px|%)/.test(style.clipPath)) return true;
    if (isLifted(style) && /^rect\([01]px, [01]px, [01]px/.test(style.clip)) return true;
    return !around.isHidden && style.display !== "contents" && isOutOfSight(element, style);
  }

  const isLifted = (style) => style.position === "absolute" || style.position === "fixed";

  function isOutOfSight(element, style) {
    const isInline = style.display === "inline";
    if (!isInline && parseFloat(style.textIndent) < -FAR) return true;
    const { a, b, c, d, e, f } = style.transform === "none" ? SAME_PLACE : new DOMMatrix(style.transform);
    if (!isInline && !(a || b || c || d)) return true;
    const offsets = [style.left, style.top, style.marginLeft, style.marginTop, e, f];
    const isMoved = offsets.some((offset) => parseFloat(offset) < -FAR);
    const clips = !isInline && style.overflowX !== "visible" && style.overflowY !== "visible";
    if ((!isMoved && !clips) || !checkVisibility(element)) return false;
    const box = boxOf(element);
    if (isMoved && (box.right + scrollX < 0 || box.bottom + scrollY < 0)) return true;
    const escapes = ({ position }) =>
      position === "fixed" || (position === "absolute" && style.position === "static");
    return clips && (box.width <= 1 || box.height <= 1) && !inside(element).some(escapes);
  }

  // The colour behind an element's text, or null where a picture or another box may be there.
  function groundOf(style, behind) {
    if (style.backgroundImage !== "none") return null;
    if (style.backgroundColor.startsWith("rgb(") && style.position === "static") {
      return style.backgroundColor;
    }
    const isPlain = style.position === "static" && !style.display.includes("grid");
    return isPlain && style.backgroundColor === CLEAR ? behind : null;
  }

  function isInkless(style, around) {
    if (parseFloat(style.fontSize) < 2) return true;
    if (around.hasPaintedText || style.textShadow !== "none") return false;
    const isClear = /^rgba\(.*, 0\)$/.test(style.color) && !parseFloat(style.webkitTextStrokeWidth);
    return isClear || style.color === around.ground;
  }

  // Only the layout tells `<span>19</span><span>.99</span>` from two cells of a row.
  function standsApart(element, style) {
    const before = element.previousSibling;
    if (style.display.startsWith("inline") || style.display === "contents" || !before) return false;
    if (typeOf(before) !== Node.ELEMENT_NODE) return style.display === "block";
    const [left, right] = [boxOf(before), boxOf(element)];
    return Math.abs(right.left - left.right) > 1 || right.top >= left.bottom || left.width > 80;
  }

  function contentOf(element, tag, isShown) {
    if (tag === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
    if (tag !== "iframe" && tag !== "frame") return childrenOf(shadowOf(element) ?? element);
    const inner = element.contentDocument;
    const source = absolute(element, attribute(element, "src") ?? "");
    const isForeign = !inner || (/^https?:/.test(source) && inner.URL === "about:blank" &&
      attribute(element, "src") && !inner.body?.firstChild);
    if (isForeign && isShown && boxOf(element).height > 20) incidents.add("foreign_frame");
    return inner?.body ? [inner.body] : [];
  }

  function data(script) {
    const type = attribute(script, "type") ?? "";
    if (!/^(?:math\/tex|application\/ld\+json)/.test(type)) return;
    write(`<script type="${escaped(type)}">`);
    write(`${script.textContent.replace(/<(?=\/script|!--)/gi, "< ")}</script>`);
  }

  function visit(node, around) {
    if (chars > maxChars || around.depth > MAX_DEPTH) return incidents.add("cut");
    const type = typeOf(node);
    if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) {
      if (node.data.length > maxChars - chars) incidents.add("cut");
      if (around.showsText || !node.data.trim()) write(escaped(node.data.slice(0, maxChars - chars)));
    }
    if (type !== Node.ELEMENT_NODE) return;
    const source = tagOf(node);
    if (source === "script") return data(node);
    if (DROPPED.has(source)) return;
    if (source === "meta" && (attribute(node, "http-equiv") ?? attribute(node, "charset"))) return;
    const style = getComputedStyle(node);
    const isMetadata = source === "meta" || source === "link" || source === "title";
    const hides = !isMetadata && isHidden(node, style, around);
    const isWithinHidden = around.isHidden || hides;

    let tag = (isWithinHidden && DEMOTED.get(source)) || RENAMED.get(source) || source;
    const isBlock = !/^(?:inline|contents|none)/.test(style.display);
    if (source === "body" || !/^[a-z][\w-]*$/i.test(tag)) tag = isBlock ? "div" : "span";
    else if (tag.includes("-") && isBlock && !around.isCode && !tag.startsWith("mjx-")) tag = "div";
    const isCode = around.isCode || tag === "pre" || tag === "code" || tag === "math";
    if (!isCode && !ENDS_PARAGRAPH.has(tag) && standsApart(node, style)) write(" ");
    // In a table or a list, a slot's own tag would make the parser move its content.
    const isBare = source === "slot" && !hides;
    const at = write(isBare ? "" : opening(node, tag, style, hides));
    if (ENDS_PARAGRAPH.has(tag)) blocks += 1;
    if (VOID.has(tag)) return;

    const isVisible = style.visibility === "visible";
    const within = {
      depth: around.depth + 1,
      ground: groundOf(style, around.ground),
      hasPaintedText: around.hasPaintedText || style.backgroundClip.includes("text"),
      isCode,
      isHidden: isWithinHidden,
      isMath: around.isMath || tag === "math",
      isVisible,
    };
    within.showsText = within.isMath || ((isVisible || isWithinHidden) && !isInkless(style, within));
    const blocksBefore = blocks;
    for (const child of contentOf(node, source, !isWithinHidden)) visit(child, within);
    if (tag === "p" && blocks > blocksBefore) {
      // A script may put a block in a paragraph, but a parser would end the paragraph there.
      tag = "div";
      out[at] = `<div${out[at].slice(2)}`;
    }
    if (!isBare) write(`</${tag}>`);
  }

  const root = document.documentElement;
  if (!root || !/^(?:https|blob):$/.test(location.protocol)) return { html: "", incidents: [] };
  const top = { depth: 0, isVisible: true, showsText: true };
  write(`<!doctype html>${opening(root, "html")}<head><title>${escaped(document.title)}</title>`);
  for (const element of document.head?.querySelectorAll("meta, link, script") ?? []) {
    visit(element, top);
  }
  write(`</head>${opening(document.body ?? root, "body")}`);
  for (const child of childrenOf(root)) {
    if (child === document.body) {
      const [outer, style] = [getComputedStyle(root), getComputedStyle(child)];
      const canvas = outer.colorScheme.includes("dark") ? null : "rgb(255, 255, 255)";
      const ground = groundOf(style, groundOf(outer, canvas));
      const within = { ...top, ground, isVisible: style.visibility === "visible" };
      for (const inner of contentOf(child, "body", true)) visit(inner, within);
    } else if (child !== document.head) visit(child, top);
  }
  return { html: out.join(""), incidents: [...incidents] };
}
