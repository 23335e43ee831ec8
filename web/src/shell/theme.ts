// Light or dark: the system's, unless the reader chose the other. It belongs to the reader, and so is not in the URL.

const KEY = "plumbline-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let chosen: string | null = null;
let changed = (): void => {};

const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

function apply(): void {
  document.documentElement.dataset.theme = chosen ?? systemTheme();
}

/** A browser that blocks storage throws at the mention of it. The choice then lasts until the page is left. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function toggleTheme(): void {
  const next = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  chosen = next === systemTheme() ? null : next;
  withStorage((storage) => (chosen ? storage.setItem(KEY, chosen) : storage.removeItem(KEY)));
  apply();
  changed();
}

export function startTheme(onChange: () => void): void {
  changed = onChange;
  withStorage((storage) => {
    chosen = storage.getItem(KEY);
  });
  systemIsDark.addEventListener("change", () => {
    apply();
    changed();
  });
  apply();
}
