// Triage through the collector that serves the page.

import type { Change } from "../data";
import { div, element, errorMessage, fill, span } from "../dom";
import { plural } from "../format";
import { forgetLoaded } from "../load";
import type { Context } from "../page";
import { openDialog } from "../ui/dialog";
import { caseName, changeSize, field } from "../ui/parts";

const STATES = [
  ["acknowledged", "Acknowledged", "seen, and still open"],
  ["expected", "Expected", "the price of something else"],
  ["false-alarm", "False alarm", "nothing really changed"],
  ["open", "Open", "take back an earlier answer"],
] as const;
const MOST_LISTED = 200;

/** Kept until the page is left, and written nowhere. */
const signer = { token: "", author: "" };

async function post(request: object, token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Make one with bench-report token add.");
  // The page's own address may hold a password for reading, with which fetch() refuses to work.
  const reply = await fetch(new URL("api/v1/triage", location.origin + location.pathname), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => Promise.reject(new Error("The collector cannot be reached.")));
  const answer = await reply.json().catch(() => ({}));
  if (reply.status === 201 && answer.records) return;
  throw new Error(`Not saved: ${answer.error ?? `the answer had status ${reply.status}`}.`);
}

function stateChooser(): HTMLElement {
  const choices = STATES.map(([value, name, meaning], at) => {
    const radio = element("input", { type: "radio", name: "state", value, checked: at === 0 });
    return element("label", { className: "check" }, radio, name, span("muted", meaning));
  });
  return element("fieldset", {}, element("legend", { className: "unseen" }, "State"), choices);
}

function changeChooser(changes: Change[], chosen: Set<string>): HTMLElement {
  const choices = changes.slice(0, MOST_LISTED).map((change) => {
    const box = element("input", { type: "checkbox", checked: true });
    box.onchange = () => (box.checked ? chosen.add(change.id) : chosen.delete(change.id));
    const name = span("", caseName(change.case), " ", span("muted small", change.machine));
    return element("label", { className: "check" }, box, name, changeSize(change));
  });
  const rest = changes.length > MOST_LISTED && `and ${plural(changes.length - MOST_LISTED, "smaller change")}`;
  return element(
    "fieldset",
    { className: "chosen" },
    element("legend", { className: "unseen" }, "Changes"),
    choices,
    rest,
  );
}

function openTriage({ project, redraw }: Context, title: string, changes: Change[]): void {
  const input = (id: string, more: Partial<HTMLInputElement> = {}) => element("input", { id: `triage-${id}`, ...more });
  const [note, link] = [input("note"), input("link", { type: "url", placeholder: "https://" })];
  const author = input("author", { value: signer.author, autocomplete: "name" });
  const token = input("token", {
    type: "password",
    value: signer.token,
    required: true,
    autocomplete: "current-password",
  });
  const [chosen, problem] = [new Set(changes.map((change) => change.id)), div("")];
  const save = element("button", { className: "primary" }, "Save");
  const form = element(
    "form",
    { className: "triage", method: "dialog" },
    element("p", {}, element("strong", {}, title)),
    changeChooser(changes, chosen),
    stateChooser(),
    div("fields", field("Note", note), field("Link", link), field("Your name", author), field("Token", token)),
    problem,
    save,
  );
  const dialog = openDialog("Triage", form);

  async function submit(): Promise<void> {
    if (!chosen.size) throw new Error("Choose at least one change.");
    const given = ({ value }: HTMLInputElement) => value.trim() || undefined;
    const words = {
      state: new FormData(form).get("state"),
      note: given(note),
      link: given(link),
      author: given(author),
    };
    await post({ type: "triage", project: project.name, changes: [...chosen], ...words }, token.value.trim());
    Object.assign(signer, { token: token.value, author: author.value });
    dialog.close();
    forgetLoaded();
    redraw();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    save.disabled = true;
    await submit().catch((error) => fill(problem, errorMessage(error)));
    save.disabled = false;
  };
}

export function triageButton(context: Context, title: string, changes: () => Promise<Change[]>): HTMLElement {
  const onclick = () =>
    changes().then(
      (all) => openTriage(context, title, all),
      (error) => openDialog("Triage", errorMessage(error)),
    );
  return element("button", { className: "small", ariaLabel: `Triage: ${title}`, onclick }, "Triage");
}
