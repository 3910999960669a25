// The labels of an alert, and the links that carry them. They come from outside, so only known keys count.
globalThis.scLabels = (() => {
  const WORKLOADS = ["deployment", "statefulset", "daemonset", "replicaset", "cronjob", "job_name", "workload"];
  const KEYS = [
    ...["alertname", "namespace", "pod", "container", "node", "instance", "job", "service", "app", "cluster"],
    ...["environment", "persistentvolumeclaim", "persistentvolume", "horizontalpodautoscaler", "ingress"],
    ...["poddisruptionbudget", "resourcequota", "name", "device", "mountpoint", "queue"],
    ...WORKLOADS,
  ];
  const OTHER_NAMES = {
    ns: "namespace",
    exportednamespace: "namespace",
    kubernetesnamespace: "namespace",
    kubernetespod: "pod",
    exportedpod: "pod",
    exportedcontainer: "container",
    exportedservice: "service",
    pvc: "persistentvolumeclaim",
    hpa: "horizontalpodautoscaler",
    env: "environment",
    deploy: "deployment",
    svc: "service",
  };
  // In an address, the anchor that its labels led to. The address's own anchor moves on as the reader does.
  const OWNER = "for";

  function keyOf(name) {
    if (KEYS.includes(name.toLowerCase())) return name.toLowerCase();
    if (name.includes(" ")) return undefined;
    const word = name.toLowerCase().replace(/[^a-z]/g, "").replace(/(.)name$/, "$1");
    return KEYS.includes(word) ? word : Object.hasOwn(OTHER_NAMES, word) ? OTHER_NAMES[word] : undefined;
  }

  function from(pairs) {
    const fit = pairs.filter(([name, value]) => keyOf(name) && value && value.length <= 253 && !/\p{C}/u.test(value));
    // Prometheus moves a label aside like this when the exporter's own has the same name.
    const rank = ([name]) => (name.startsWith("exported_") ? 0 : 1);
    const labels = {};
    for (const [name, value] of fit.sort((a, b) => rank(a) - rank(b))) labels[keyOf(name)] ??= value;
    return labels;
  }

  // `env` is the triage's.
  const isLabel = (name) => name !== "env" && Boolean(keyOf(name));
  const inQuery = (search) => from([...new URLSearchParams(search)].filter(([name]) => isLabel(name)));
  const inText = (text) => globalThis.scNotification.read(text).firing[0]?.labels ?? {};

  /** Those that may go into an address, and so into history and the host's logs. */
  const shareable = (labels) => Object.fromEntries(Object.entries(labels).filter(([, value]) => globalThis.scSecrets.isPlain(value)));

  function added(url, labels) {
    const [page, anchor] = url.split("#");
    const query = `${new URLSearchParams(shareable(labels))}`;
    return `${page.split("?")[0]}${query && `?${query}`}${anchor ? `#${anchor}` : ""}`;
  }

  /** The query without the labels, or what says whose they are. */
  const without = (search) => new URLSearchParams([...new URLSearchParams(search)].filter(([name]) => !isLabel(name) && name !== OWNER));

  function rewrite(query) {
    const search = `${query}`.replaceAll("%2C", ",");
    try {
      history.replaceState(history.state, "", location.pathname + (search && `?${search}`) + location.hash);
    } catch {
      // Some browsers refuse this for a file. What the page shows does not depend on it.
    }
  }

  function elementAt(anchor) {
    try {
      return document.getElementById(anchor) ?? document.getElementById(decodeURIComponent(anchor));
    } catch {
      return null;
    }
  }

  let last;
  /** The labels of the address, and the part of the page that they belong to. In a pack, that may be none. */
  function inAddress() {
    if (last?.search !== location.search) {
      const query = new URLSearchParams(location.search);
      const labels = inQuery(location.search);
      const anchor = query.get(OWNER) ?? location.hash.slice(1);
      const part = elementAt(anchor)?.closest(".sc-runbook, .sc-pack-service");
      if (part && !query.has(OWNER) && Object.keys(labels).length) rewrite(new URLSearchParams([...query, [OWNER, anchor]]));
      last = { search: location.search, labels, owner: part ?? (document.querySelector(".sc-pack") ? null : document) };
    }
    return last;
  }

  return { KEYS, WORKLOADS, added, from, inAddress, inQuery, inText, keyOf, rewrite, shareable, without, current: inQuery(globalThis.location?.search ?? "") };
})();
