// The dialog that ends or cancels a window. Neither can be undone, and rows move under the pointer.
import { cancelWindow, endWindow } from "./api.js";
import { html } from "./dom.js";
import { errorPlace, explain, whileBusy } from "./fields.js";
import { summaryOf } from "./window_parts.js";

const WAYS = {
  end: {
    send: endWindow,
    question: "End this window now?",
    effect: "Its time so far stays excused. From now on, failures spend budget again.",
    answer: "End the window",
  },
  cancel: {
    send: cancelWindow,
    question: "Cancel this window?",
    effect: "It is withdrawn whole: failures in it spend budget, past ones too.",
    answer: "Cancel the window",
  },
};

// `way` is "end" or "cancel". `onEnded` takes the window as it is afterwards.
export function askToEnd(declared, way, onEnded) {
  const { send, question, effect, answer } = WAYS[way];
  const yes = html("button", { class: "button primary", value: "yes" }, answer);
  const no = html("button", { class: "button", value: "no", autofocus: true }, "Keep it");
  const error = errorPlace("ending");
  const dialog = html(
    "dialog",
    { class: "card", "aria-labelledby": "question", "aria-describedby": "effect" },
    html("h2", { id: "question" }, question),
    summaryOf(declared),
    html("p", { id: "effect" }, effect, " This cannot be undone."),
    html("div", { class: "actions" }, yes, no),
    error,
  );

  async function proceed() {
    error.textContent = "";
    try {
      const ended = await send(declared.id);
      dialog.close();
      onEnded(ended);
    } catch (failure) {
      error.textContent = explain(failure);
    }
  }

  // The second half of a double click on a row's button may land here.
  yes.addEventListener("click", ({ detail }) => detail < 2 && whileBusy(yes, proceed));
  no.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
