// Places the map's boxes in rows, with what is needed above. `x` and `y` are a box's middle. It does not touch the page.
(() => {
  const [HEIGHT, GAP, LANE] = [38, 14, 8];
  const MOST_LANES = 400;
  const MOST_ROWS = 12;
  const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
  const room = (slot) => (slot.width ? slot.width + GAP : LANE);

  // In a cycle, the node that most others wait for goes first.
  function ranksOf(nodes, arrows) {
    const before = new Map(nodes.map((node) => [node, []]));
    const after = new Map(nodes.map((node) => [node, []]));
    for (const { from, to } of arrows) {
      after.get(from).push(to);
      before.get(to).push(from);
    }
    const ranks = new Map();
    const waiting = new Map(nodes.map((node) => [node, before.get(node).length]));
    const urge = (node) => (after.get(node).length + 1) / waiting.get(node) ** 2;
    while (waiting.size) {
      const ready = [...waiting.keys()].filter((node) => !waiting.get(node));
      if (!ready.length) ready.push([...waiting.keys()].reduce((a, b) => (urge(b) > urge(a) ? b : a)));
      for (const node of ready) {
        ranks.set(node, before.get(node).reduce((rank, other) => Math.max(rank, (ranks.get(other) ?? -1) + 1), 0));
        waiting.delete(node);
        for (const next of after.get(node)) if (waiting.has(next)) waiting.set(next, waiting.get(next) - 1);
      }
    }
    for (const node of nodes.filter((each) => !before.get(each).length)) {
      ranks.set(node, Math.max(0, Math.min(...after.get(node).map((next) => ranks.get(next))) - 1));
    }
    // A long chain would make a strip that is too thin to read.
    const depth = Math.max(0, ...ranks.values()) + 1;
    const most = nodes.every((node) => node.service) ? MOST_ROWS : MOST_ROWS / 2;
    return new Map([...ranks].map(([node, rank]) => [node, depth > most ? Math.floor((rank * most) / depth) : rank]));
  }

  function wrapped(nodes, widest) {
    const total = sum(nodes, room);
    const each = total / Math.ceil(total / widest);
    const rows = [];
    let used = 0;
    for (const node of nodes) {
      const at = Math.floor((used + room(node) / 2) / each);
      rows[at] = [...(rows[at] ?? []), node];
      used += room(node);
    }
    return rows.filter(Boolean);
  }

  // An arrow gets a lane through each row that it passes, so that it does not seem to end at a box there.
  function addLanes(rows, arrows) {
    const span = ({ from, to }) => Math.max(0, Math.abs(to.row - from.row) - 1);
    const lanes = new Map();
    const hasLanes = sum(arrows, span) <= MOST_LANES;
    for (const arrow of arrows) {
      const { from, to } = arrow;
      arrow.stops = [from];
      for (let step = 1; hasLanes && step <= span(arrow); step++) {
        const row = from.row + step * Math.sign(to.row - from.row);
        const key = `${from.key} ${row} ${arrow.isStart}`;
        if (!lanes.has(key)) rows[row].push(lanes.set(key, { row, near: [] }).get(key));
        arrow.stops.push(lanes.get(key));
      }
      arrow.stops.push(to);
      arrow.stops.slice(1).forEach((stop, at) => {
        stop.near.push(arrow.stops[at]);
        arrow.stops[at].near.push(stop);
      });
    }
  }

  function line(row) {
    let x = -sum(row, room) / 2;
    for (const slot of row) {
      slot.x = x + room(slot) / 2;
      x += room(slot);
    }
  }

  function pathOf({ from, to, stops, isStart }) {
    const sign = to.row < from.row ? -1 : 1;
    const [half, shift] = [(sign * HEIGHT) / 2, (isStart ? -7 : 7) + (sign < 0 ? 22 : 0)];
    let [x, y] = [from.x + shift, from.y + half];
    if (from.row === to.row) return `M${x} ${y}C${x} ${y + 30} ${to.x - 22} ${y + 30} ${to.x - 22} ${y}`;
    let path = `M${x} ${y}`;
    for (const stop of stops.slice(1)) {
      const [middle, across] = [(y + stop.y - half) / 2, stop.x + (stop === to ? shift : 0)];
      path += `C${x} ${middle} ${across} ${middle - 4 * sign} ${across} ${stop.y - half - 7 * sign}V${stop.y + (stop === to ? -half : half)}`;
      [x, y] = [across, stop.y + half];
    }
    return path;
  }

  globalThis.layOutMap = (nodes, arrows, aspect) => {
    const ends = new Set(arrows.flatMap(({ from, to }) => [from, to]));
    const pitch = HEIGHT + (arrows.length > 3 * nodes.length ? 62 : 38);
    const widest = Math.max(620 * aspect, Math.sqrt(sum(nodes, room) * pitch * aspect));
    const ranked = [];
    for (const [node, rank] of ranksOf([...ends], arrows)) {
      ranked[rank] ??= [];
      ranked[rank].push(node);
    }
    const rows = ranked.flatMap((row) => wrapped(row.sort((a, b) => `${a.group} ${a.key}`.localeCompare(`${b.group} ${b.key}`)), widest));
    rows.forEach((row, at) => {
      for (const node of row) Object.assign(node, { row: at, near: [] });
    });
    addLanes(rows, arrows);
    rows.forEach(line);
    for (let sweep = 0; sweep < 8; sweep++) {
      for (const row of sweep % 2 ? [...rows].reverse() : rows) {
        for (const slot of row) Object.assign(slot, { y: slot.row * pitch, pull: sum(slot.near, (other) => other.x) / slot.near.length });
        line(row.sort((a, b) => a.pull - b.pull));
      }
    }
    const rest = wrapped(nodes.filter((node) => !ends.has(node)), widest);
    rest.forEach((row, at) => {
      for (const node of row) node.y = rows.length * pitch + at * (HEIGHT + GAP);
      line(row);
    });
    for (const arrow of arrows) arrow.path = pathOf(arrow);
    const width = Math.max(0, ...[...rows, ...rest].map((row) => sum(row, room))) + 2 * GAP;
    return { left: -width / 2, top: -HEIGHT, width, height: Math.max(0, ...nodes.map((node) => node.y)) + 2.5 * HEIGHT, boxHeight: HEIGHT };
  };
})();
