// Hands the text of the home page's box to the next page. In the address it would reach history and the host's logs.
import { stored } from "../storage.js";

const asked = stored("session", "service-catalog.asked");

/** @param {string} text */
export const handOver = (text) => asked.write(text);

export function takeAsked() {
  const text = asked.read();
  asked.remove();
  return text;
}
