// Which part of the map is in its frame, and how mouse, touch and keyboard move it.
import { BOX_HEIGHT } from "./layout.js";

/** @import { Area } from "./layout.js" */

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { zoom: number }} View The point of the map that is in the middle of the frame.
 * @typedef {Point & { width: number }} Spot A box.
 * @typedef {{ clientWidth: number, clientHeight: number }} Frame
 */

const READABLE = 0.6;
const LONGEST_CLICK = 5;
/** @type {Record<string, [number, number]>} */
const ARROW_KEYS = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] };

/** @type {(value: number, least: number, most: number) => number} */
const within = (value, least, most) => Math.min(most, Math.max(least, value));

/** @param {View} view */
export const textOfView = ({ x, y, zoom }) => `${Math.round(x)}_${Math.round(y)}_${zoom.toFixed(3)}`;

/** @param {string | null} text */
export function viewIn(text) {
  const [x, y, zoom] = (text ?? "").split("_").map(Number);
  return Number.isFinite(x + y + zoom) && zoom > 0 ? { x, y, zoom } : undefined;
}

/** @type {(view: View, frame: Frame, spot: Spot) => boolean} */
const holds = ({ x, y, zoom }, frame, spot) =>
  (Math.abs(spot.x - x) + spot.width / 2) * zoom <= frame.clientWidth / 2 &&
  (Math.abs(spot.y - y) + BOX_HEIGHT / 2) * zoom <= frame.clientHeight / 2;

/**
 * All of the area or, if that is smaller than `least`, the part around `centre`.
 * @param {Area} area
 * @param {Frame} frame
 * @param {number} [least]
 * @param {Point} [centre]
 * @returns {View}
 */
function fitted({ left, top, width, height }, frame, least = 0, centre = { x: left + width / 2, y: top }) {
  const zoom = Math.max(least, Math.min(1.1, frame.clientWidth / width, frame.clientHeight / height));
  /** @type {(wanted: number, start: number, size: number, seen: number) => number} */
  const inside = (wanted, start, size, seen) => {
    const margin = Math.min(size, seen / zoom) / 2;
    return within(wanted, start + margin, start + size - margin);
  };
  return {
    x: inside(centre.x, left, width, frame.clientWidth),
    y: inside(centre.y, top, height, frame.clientHeight),
    zoom,
  };
}

/**
 * Where a map opens: with readable names, and the rest a drag away. A view from an address may have been made on
 * another screen, with another layout, so it counts only if it shows what was chosen, or else some of the map.
 * @param {Area} area
 * @param {Frame} frame
 * @param {Spot[]} spots
 * @param {Spot} [chosen]
 * @param {View} [wanted]
 */
export function openingView(area, frame, spots, chosen, wanted) {
  if (wanted && (chosen ? [chosen] : spots).some((spot) => holds(wanted, frame, spot))) return wanted;
  return fitted(area, frame, chosen ? READABLE : READABLE * 0.75, chosen);
}

export class Viewer {
  /** @type {View} */
  view = { x: 0, y: 0, zoom: 1 };
  /** @type {Area} */
  area = { left: 0, top: 0, width: 1, height: 1 };

  /**
   * @param {HTMLElement} frame
   * @param {Element} sheet
   * @param {(view: View) => void} onMove Called when the reader has moved the map.
   */
  constructor(frame, sheet, onMove) {
    this.frame = frame;
    this.sheet = sheet;
    this.onMove = onMove;
    this.#followPointers();
    frame.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.show(this.view)).observe(frame);
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    const x = this.frame.clientWidth / 2 - view.x * view.zoom;
    const y = this.frame.clientHeight / 2 - view.y * view.zoom;
    this.sheet.setAttribute("transform", `translate(${x} ${y}) scale(${view.zoom})`);
  }

  showAll() {
    this.show(fitted(this.area, this.frame));
    this.onMove(this.view);
  }

  /** @param {Spot} spot */
  reveal(spot) {
    if (!holds(this.view, this.frame, spot)) this.show({ x: spot.x, y: spot.y, zoom: this.view.zoom });
  }

  /**
   * @param {number} factor
   * @param {Point} [around] What stays in place, in pixels from the middle of the frame.
   */
  zoom(factor, around = { x: 0, y: 0 }) {
    const { x, y, zoom: before } = this.view;
    const zoom = within(before * factor, 0.03, 3);
    const shift = 1 / before - 1 / zoom;
    this.show({ x: x + around.x * shift, y: y + around.y * shift, zoom });
    this.onMove(this.view);
  }

  /** @type {(right: number, down: number) => void} */
  #pan(right, down) {
    const { x, y, zoom } = this.view;
    this.show({ x: x + right / zoom, y: y + down / zoom, zoom });
    this.onMove(this.view);
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  }

  #followPointers() {
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    /** @type {(a: Point, b: Point) => number} */
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    let travelled = 0;
    this.frame.addEventListener("pointerdown", (event) => {
      if (!pointers.size) travelled = 0;
      if (!event.button) pointers.set(event.pointerId, this.#pointOf(event));
    });
    this.frame.addEventListener("pointermove", (event) => {
      const from = pointers.get(event.pointerId);
      if (!from) return;
      const to = this.#pointOf(event);
      pointers.set(event.pointerId, to);
      travelled += distance(from, to);
      if (travelled <= LONGEST_CLICK) return;
      // Not sooner, as a captured pointer clicks the frame and not the box under it.
      this.frame.setPointerCapture(event.pointerId);
      const other = [...pointers.values()].find((point) => point !== to);
      if (other) this.zoom((distance(to, other) || 1) / (distance(from, other) || 1), other);
      else this.#pan(from.x - to.x, from.y - to.y);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      this.frame.addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
  }

  /**
   * The wheel alone scrolls the page. A pinch on a touchpad arrives as the wheel with Ctrl.
   * @param {WheelEvent} event
   */
  #onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixels = event.deltaMode ? event.deltaY * 25 : event.deltaY;
    this.zoom(Math.exp(-within(pixels, -25, 25) / 100), this.#pointOf(event));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROW_KEYS) this.#pan(...ARROW_KEYS[event.key]);
    else if (event.key === "+" || event.key === "=") this.zoom(1.25);
    else if (event.key === "-") this.zoom(0.8);
    else if (event.key === "0") this.showAll();
    else return;
    event.preventDefault();
  }
}
