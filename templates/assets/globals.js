// For the scripts that are not modules yet.
import { labelsInAddress, rewriteQuery } from "./address.js";
import { button, copy, relabel, say } from "./controls.js";
import { make } from "./dom.js";
import { KEYS, keyOf, labelsFrom, labelsInQuery, shareable, WORKLOAD_KEYS, withLabels, withoutLabels } from "./labels.js";
import { readNotification } from "./notification.js";
import { keepPasted, recallPasted } from "./pasted.js";
import { blanked, isPlain, isSecret } from "./secrets.js";
import { shareBox } from "./share.js";

Object.assign(globalThis, {
  scControls: { button, copy, make, relabel, say },
  scLabels: { KEYS, WORKLOADS: WORKLOAD_KEYS, added: withLabels, from: labelsFrom, inAddress: labelsInAddress, inQuery: labelsInQuery, inText: (text) => readNotification(text).firing[0]?.labels ?? {}, keyOf, rewrite: rewriteQuery, shareable, without: withoutLabels, current: labelsInQuery(location.search) },
  scNotification: { read: readNotification },
  scPasted: { keep: keepPasted, recall: recallPasted },
  scSecrets: { blanked, isPlain, isSecret },
  scShare: shareBox,
});
