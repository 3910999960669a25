// Hands what is typed into the home page's box to the next page. In the address it would reach history and the host's logs.
window.scAsk = (() => {
  const KEY = "service-catalog.asked";

  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (!form.matches(".sc-ask[method=dialog]")) return;
    event.preventDefault();
    try {
      sessionStorage.setItem(KEY, form.elements.text.value);
    } catch {}
    location.assign(submitter?.getAttribute("formaction") ?? form.getAttribute("action"));
  });

  function take() {
    try {
      const text = sessionStorage.getItem(KEY);
      sessionStorage.removeItem(KEY);
      return text;
    } catch {
      return null;
    }
  }

  return { take };
})();
