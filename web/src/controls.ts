import type { Choice } from "./choice";
import { element } from "./dom";

type Menu = Exclude<keyof Choice, "filter">;

export interface Controls {
  root: HTMLElement;
  update(choice: Choice, options: Record<Menu, string[]>): void;
}

export function makeControls(onChange: (choice: Choice) => void): Controls {
  const select = (name: Menu) => element("select", { id: name, onchange: changed });
  const menus = { project: select("project"), machine: select("machine"), metric: select("metric") };
  const filter = element("input", { id: "filter", type: "search", placeholder: "matmul n=1024", oninput: changed });
  const labelled = (text: string, control: HTMLElement) =>
    element("div", {}, element("label", { htmlFor: control.id }, text), control);

  function changed(): void {
    onChange({
      project: menus.project.value,
      machine: menus.machine.value,
      metric: menus.metric.value,
      filter: filter.value,
    });
  }

  return {
    root: element(
      "div",
      { className: "controls" },
      labelled("Project", menus.project),
      labelled("Machine", menus.machine),
      labelled("Metric", menus.metric),
      labelled("Filter", filter),
    ),
    update(choice, options) {
      for (const name of ["project", "machine", "metric"] as const) {
        menus[name].replaceChildren(...options[name].map((value) => new Option(value, value)));
        menus[name].value = choice[name];
      }
      if (filter.value !== choice.filter) filter.value = choice.filter;
    },
  };
}
