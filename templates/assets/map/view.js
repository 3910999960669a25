// Pans and zooms the map by mouse, touch and keyboard. `x` and `y` are the point of the map that is in the middle.
globalThis.createMapView = (frame, sheet, onMove) => {
  const KEYS = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] };
  const pointers = new Map();
  let at = { x: 0, y: 0, zoom: 1 };
  let bounds;
  let travelled = 0;

  function show(place = at) {
    at = place;
    const [x, y] = [frame.clientWidth / 2 - at.x * at.zoom, frame.clientHeight / 2 - at.y * at.zoom];
    sheet.setAttribute("transform", `translate(${x} ${y}) scale(${at.zoom})`);
  }

  function move(dx, dy, factor = 1, around = { x: 0, y: 0 }) {
    const zoom = Math.min(3, Math.max(0.03, at.zoom * factor));
    const kept = 1 / at.zoom - 1 / zoom;
    show({ x: at.x + dx / zoom + around.x * kept, y: at.y + dy / zoom + around.y * kept, zoom });
    onMove(at);
  }

  // With `least`, names stay readable and the rest is a drag away.
  function fit(area = bounds, least = 0, centre) {
    bounds = area;
    const whole = Math.min(1.1, frame.clientWidth / area.width, frame.clientHeight / area.height);
    const middle = { x: area.left + area.width / 2, y: area.top + area.height / 2 };
    const zoom = Math.max(whole, least);
    const within = (wanted, mean, size, seen) => Math.min(mean + Math.max(0, size - seen / zoom) / 2, Math.max(mean - Math.max(0, size - seen / zoom) / 2, wanted));
    const { x, y } = centre ?? { x: middle.x, y: area.top };
    show({ x: within(x, middle.x, area.width, frame.clientWidth), y: within(y, middle.y, area.height, frame.clientHeight), zoom });
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  }

  frame.addEventListener("pointerdown", (event) => {
    if (!pointers.size) travelled = 0;
    if (!event.button) pointers.set(event.pointerId, pointOf(event));
  });
  frame.addEventListener("pointermove", (event) => {
    const [was, now] = [pointers.get(event.pointerId), pointOf(event)];
    if (!was) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const apart = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(now.x - was.x, now.y - was.y);
    if (travelled <= 5) return;
    // Only now, as a captured pointer clicks the frame and not the box under it.
    frame.setPointerCapture(event.pointerId);
    if (other) move(0, 0, apart(now) / apart(was), other);
    else move(was.x - now.x, was.y - now.y);
  });
  for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
    frame.addEventListener(name, (event) => pointers.delete(event.pointerId));
  }
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    move(0, 0, Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointOf(event));
  }, { passive: false });
  frame.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in KEYS) move(...KEYS[event.key]);
    else if (["+", "=", "-"].includes(event.key)) move(0, 0, event.key === "-" ? 0.8 : 1.25);
    else if (event.key === "0") whole();
    else return;
    event.preventDefault();
  });
  new ResizeObserver(() => show()).observe(frame);

  function whole() {
    fit();
    onMove(at);
  }

  function reveal({ x, y }) {
    const isOut = Math.abs(x - at.x) * at.zoom > frame.clientWidth / 2 || Math.abs(y - at.y) * at.zoom > frame.clientHeight / 2;
    if (isOut) show({ ...at, x, y });
  }

  return { show, fit, whole, reveal, zoom: (factor) => move(0, 0, factor) };
};
