// Uses every control of the report, and writes down what it saw. It ends in the view that the address names.
{
  const log = [];
  let errors = 0;
  addEventListener("error", () => errors++);
  const all = selector => [...document.querySelectorAll(selector)];
  const text = selector => all(selector).map(node => node.textContent).join(" ").replace(/\s+/g, " ");
  const click = (selector, label) => all(selector).findLast(button => button.textContent === label)?.click();
  const point = line => line?.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
  const picker = document.getElementById("function");
  const pick = at => {
    picker.selectedIndex = at;
    picker.dispatchEvent(new Event("change"));
  };

  [...picker.options].forEach((option, at) => {
    pick(at);
    const note = line => log.push(`${option.textContent} ${line}`);
    note(`views: ${text("#views button")}`);
    note(`source: ${text("#source .line")}`);
    click("#views button", "Passes");
    all(".steps button").forEach((button, step) => {
      all(".steps button")[step].click();
      const labels = all(".diff .line:not(.removed)").filter(line => line.textContent.startsWith("label", 1));
      const drawn = labels.length === all(".flow .block").length ? "drawn as listed" : "drawn wrongly";
      note(`step ${button.textContent}: added ${all(".added").length} removed ${all(".removed").length} ${drawn}`);
    });
    all(".steps button")[1]?.click();
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
    note(`arrow key: ${text('.steps [aria-pressed="true"]')}`);
    for (const view of ["HIR", "Allocation", "Code"]) {
      click("#views button", view);
      note(`${view}: ${text("#stage .line, #stage td")}`);
    }
    for (const line of all("#source [data-source]")) {
      point(line);
      const panes = all("#stage section").filter(pane => pane.querySelector(".lit")).length;
      note(`pointing at ${line.textContent.replace(/^\s*\d+\s*/, "")} lights code in ${panes} panes`);
    }
  });

  pick(0);
  click("#views button", location.hash.slice(1));
  click(".steps button", "strength");
  point(all("#source .line").find(line => line.textContent.includes("+=")));
  log.push(`errors: ${errors}`, `foreign elements: ${all("img, b").length}`);
  document.body.append(Object.assign(document.createElement("pre"), { hidden: true, textContent: log.join("\n") }));
}
