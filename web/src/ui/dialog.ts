import { type Child, div, element } from "../dom";
import { icon } from "./icons";

/** A modal dialog. Escape, its button or a click beside it closes it, and it then leaves the document. */
export function openDialog(title: string, ...content: Child[]): HTMLDialogElement {
  const close = element("button", { type: "button", className: "quiet", ariaLabel: "Close" }, icon("close"));
  const body = div("", div("title", element("h2", {}, title), close), content);
  const dialog = element("dialog", { ariaLabel: title }, body);
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  dialog.onmousedown = (event) => {
    if (event.target === dialog) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
