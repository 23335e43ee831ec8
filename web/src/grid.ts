// The cards of many cases. Only those near the window load their data and draw.

import { type Card, makeCard } from "./card";
import type { CaseEntry } from "./data";
import { element } from "./dom";
import type { Place } from "./history";

export interface Grid {
  root: HTMLElement;
  close(): void;
}

export function makeGrid(cases: CaseEntry[], metric: string, places: Place[]): Grid {
  const cards = new Map<Element, Card>();
  const root = element("div", { className: "grid" });
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        if (isIntersecting) cards.get(target)?.show();
        else cards.get(target)?.hide();
      }
    },
    { rootMargin: "400px" },
  );
  for (const entry of cases) {
    const card = makeCard(entry, metric, places);
    cards.set(card.root, card);
    root.append(card.root);
    observer.observe(card.root);
  }
  return {
    root,
    close() {
      observer.disconnect();
      for (const card of cards.values()) card.hide();
      cards.clear();
    },
  };
}
