type Child = Node | string | false | null | undefined;

/** Makes an element. Strings become text, never markup, and children that are false or absent are left out. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

export function errorMessage(error: unknown): HTMLElement {
  return element("p", { className: "bad", role: "alert" }, error instanceof Error ? error.message : String(error));
}
